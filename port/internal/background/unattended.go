// Package background runs the agents that nobody watches: sub-agents and scheduled jobs.
package background

import (
	"context"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
)

// UnattendedSection tells the model of an agent that nobody watches that this is so.
func UnattendedSection(a *agent.Agent) (string, error) {
	if a.Host.Unattended {
		return data.Prompt("UNATTENDED_PROMPT"), nil
	}
	return "", nil
}

type quietUI struct{}

func (quietUI) Note(string)                                {}
func (quietUI) Stream(string)                              {}
func (quietUI) Ask(context.Context, string) (string, bool) { return "", false }

// unattended gives a copy of the host that shows nothing and asks nothing.
func unattended(h *host.Host, approveAll bool) *host.Host {
	own := *h
	own.UI, own.Approval = quietUI{}, host.Approval{UI: quietUI{}, ApproveAll: approveAll}
	own.Unattended = true
	return &own
}
