package tools

import (
	"cmp"
	"fmt"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
)

const maxShownBytes = 1 << 20

// watchCommand gives where to send a command's stdout and stderr for the user to see, and what to call after
// the last of them. Sub-agents are shown, and scheduled jobs are not.
func watchCommand(call *agent.Call) (stdout, stderr func(string), end func()) {
	h := call.Host
	if h.Board == nil || cmp.Or(h.Origin, h).Unattended {
		return func(string) {}, func(string) {}, func() {}
	}
	label := ""
	if h.Unattended {
		label = call.Agent.ID
	}
	lane := h.Board.Lane(label, call.Agent.Store.Redact)
	out, err := &text.LiveStream{Sink: lane.Add}, &text.LiveStream{Sink: lane.Add}
	return out.Write, err.Write, func() {
		out.Flush()
		err.Flush()
		lane.Close()
	}
}

// showChange shows what a change would do to a file.
func showChange(call *agent.Call, path, old, changed string) {
	if call.Host.Board == nil || call.Host.Unattended {
		return
	}
	shown := func(content string) string { return shownText(call, []byte(content)) }
	if canDiff(old, changed) {
		call.Host.Board.Diff(text.FileDiff(shown(path), shown(old), shown(changed)))
	} else {
		call.Host.Board.Diff(fmt.Sprintf("[%s is too large to compare, or is not text]", shown(path)))
	}
}

func canDiff(old, changed string) bool {
	return max(len(old), len(changed)) <= maxShownBytes && !strings.Contains(old+changed, "\x00")
}
