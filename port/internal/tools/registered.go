package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/py"
)

const (
	defaultCheckTimeout = 600
	maxOffers           = 100
	maxOfferChars       = 400
	notExecutableCode   = 126
	notFoundCode        = 127
)

// Checked is the end of a registered tool that started. Report is for a model, with the repair hint if it failed.
type Checked struct {
	Code                   int
	TimedOut               bool
	Stdout, Stderr, Report string
}

// RunRegistered runs a tool as shell would, approval included, and logs the run. It fails if the tool does not
// start. tap may be nil.
func RunRegistered(
	ctx context.Context, call *agent.Call, tool *toolreg.Tool, tap func(stream, piece string),
) (Checked, error) {
	if defect := tool.Defect(); defect != "" {
		return Checked{}, fmt.Errorf("tool %s is not valid: %s", py.Repr(tool.ID), defect)
	}
	timeout, err := call.Host.Setting("TAI_TOOL_TIMEOUT", defaultCheckTimeout)
	if err != nil {
		return Checked{}, err
	}
	done, err := runCommand(ctx, call, commandSpec{line: tool.Run, timeout: timeout, tap: tap})
	if err != nil {
		return Checked{}, err
	}
	ran, now := done.code != notExecutableCode && done.code != notFoundCode, call.Host.Clock.Now()
	err = toolreg.LogRun(call.Host.Workspace, toolreg.Run{
		Tool:       tool.ID,
		Stratum:    now.UTC().Format("2006-01"),
		Ran:        ran,
		Failed:     ran && done.code != 0,
		DurationMS: now.Sub(done.started).Milliseconds(),
	})
	if err != nil {
		call.Host.UI.Note("the run is not logged: " + err.Error())
	}
	if !ran {
		reason := WithRepairHint(fmt.Sprintf("tool %s is unavailable (exit %d)", py.Repr(tool.ID), done.code), tool)
		if tool.IfAbsent != "" {
			reason += "\nWithout it: " + tool.IfAbsent
		}
		return Checked{}, errors.New(reason)
	}
	if done.code != 0 {
		done.envelope = WithRepairHint(done.envelope, tool)
	}
	return Checked{done.code, done.timedOut, done.stdout, done.stderr, done.envelope}, nil
}

// WithRepairHint adds a line with the tool's hint, if it has one.
func WithRepairHint(message string, tool *toolreg.Tool) string {
	if tool.RepairHint == "" {
		return message
	}
	return text.EndLine(message) + "To repair it: " + tool.RepairHint
}

// offers lists the valid tools by what they verify, and never shows a command.
func offers(a *agent.Agent, registry toolreg.Registry) string {
	var lines []string
	for _, tool := range registry.Tools {
		if tool.Defect() != "" || len(lines) == maxOffers {
			continue
		}
		settles := ""
		if tool.Adjudicates != nil {
			settles = " (settles: " + cmp.Or(strings.Join(tool.Adjudicates, ", "), "nothing") + ")"
		}
		words := py.Fields(a.Store.Redact("- " + tool.ID + settles + ": " + tool.Verifies))
		lines = append(lines, text.Truncate(strings.Join(words, " "), maxOfferChars))
	}
	return strings.Join(lines, "\n")
}

// usableRegistry gives the workspace's registry. One that cannot be read is reported, and counts as empty.
func usableRegistry(a *agent.Agent) toolreg.Registry {
	registry, err := toolreg.LoadRepo(a.Host.Workspace)
	if err != nil {
		a.Host.UI.Note("no checks are offered: " + err.Error())
		return toolreg.Registry{}
	}
	return registry
}

func runCheck(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	registry, err := toolreg.LoadRepo(call.Host.Workspace)
	if err != nil {
		return "", err
	}
	id := args.Str("id")
	tool := cmp.Or(registry.FindByID(id), registry.FindByVerifies(id))
	if tool == nil {
		known := cmp.Or(offers(call.Agent, registry), "none")
		return "", fmt.Errorf("no check is named %s; %s declares:\n%s", py.Repr(id), toolreg.DefaultRegistryFile, known)
	}
	done, err := RunRegistered(ctx, call, tool, nil)
	return done.Report, err
}

// registrySection offers the repository's checks to the model.
func registrySection(a *agent.Agent) (string, error) {
	listed := offers(a, usableRegistry(a))
	if listed == "" {
		return "", nil
	}
	a.Load("run_check")
	return data.Prompt("REPO_TOOLS_PROMPT") + "\n" + listed, nil
}
