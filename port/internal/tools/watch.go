package tools

import (
	"bytes"
	"cmp"
	"os"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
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
	lane := h.Board.Lane(label, call.Agent.Store.RedactText)
	out, err := &text.LiveStream{Sink: lane.Add}, &text.LiveStream{Sink: lane.Add}
	return out.Write, err.Write, func() {
		out.Flush()
		err.Flush()
		lane.Close()
	}
}

// showChange shows what a change would do to a file, which counts as empty if it is missing.
func showChange(call *agent.Call, path string, change func(old []byte) []byte) {
	if call.Host.Board == nil || call.Host.Unattended {
		return
	}
	var old []byte
	full := ospath.Join(call.Host.Workspace, path)
	if info, err := os.Stat(full); err == nil {
		if !info.Mode().IsRegular() || info.Size() > maxShownBytes {
			return
		}
		if old, err = readRegular(full); err != nil {
			return
		}
	}
	if changed := change(old); len(changed) <= maxShownBytes && bytes.IndexByte(old, 0) < 0 && bytes.IndexByte(changed, 0) < 0 {
		redact := call.Agent.Store.RedactText
		call.Host.Board.Diff(text.FileDiff(redact(path), redact(py.DecodeReplace(old)), redact(py.DecodeReplace(changed))))
	}
}
