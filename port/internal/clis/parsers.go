package clis

import (
	"strings"

	"taidiff/port/py"
)

// A parser fills in out from a program's events. None fails: what it does not know, it skips.
type parser func(out *Output, events []*py.Dict)

func parseClaude(out *Output, events []*py.Dict) {
	for _, event := range events {
		out.noteSession(str(event, "session_id"))
		if str(event, "type") != "result" {
			continue
		}
		takeUsage(out, event)
		// An API failure has the subtype "success", so only is_error tells.
		if member[any](event, "is_error") == false {
			out.Text, out.Error = str(event, "result"), ""
			continue
		}
		var listed []string
		for _, item := range member[[]any](event, "errors") {
			if message, ok := item.(string); ok {
				listed = append(listed, message)
			}
		}
		subtype := str(event, "subtype")
		if subtype == "success" {
			subtype = ""
		}
		out.fail(str(event, "result"), strings.Join(listed, "; "), subtype)
	}
}

func takeUsage(out *Output, event *py.Dict) {
	usage := member[any](event, "usage")
	out.InputTokens = count(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
	out.OutputTokens = count(usage, "output_tokens")
}

func parseCodex(out *Output, events []*py.Dict) {
	ended := false
	for _, event := range events {
		switch kind := str(event, "type"); {
		case kind == "thread.started":
			out.noteSession(str(event, "thread_id"))
		case kind == "item.completed" && str(event, "item.type") == "agent_message":
			out.Text = str(event, "item.text")
		case kind == "turn.completed":
			out.Error, ended = "", true
			out.InputTokens, out.OutputTokens = count(event, "usage.input_tokens"), count(event, "usage.output_tokens")
		case kind == "turn.failed":
			out.fail(str(event, "error.message"))
			ended = true
		case kind == "error" && !ended: // may be only the notice of a retry
			out.fail(str(event, "message"))
		}
	}
}

func parseGemini(out *Output, events []*py.Dict) {
	var pieces []string
	ended := false
	for _, event := range events {
		out.noteSession(str(event, "session_id"))
		response, answered := member[any](event, "response").(string)
		switch kind := str(event, "type"); {
		case kind == "message" && str(event, "role") == "assistant":
			pieces = append(pieces, str(event, "content"))
		case kind == "error" && str(event, "severity") == "error" && !ended:
			out.fail(str(event, "message"))
		case kind == "result":
			endGemini(out, event)
			ended = true
		case kind == "" && member[*py.Dict](event, "error") != nil:
			out.fail(str(event, "error.message"), str(event, "error.type"))
		case kind == "" && answered:
			pieces, out.Error, out.InputTokens, out.OutputTokens = []string{response}, "", 0, 0
			for _, model := range member[*py.Dict](event, "stats.models").All() {
				out.InputTokens += count(model, "tokens.prompt")
				out.OutputTokens += count(model, "tokens.candidates")
			}
		}
	}
	out.Text = strings.Join(pieces, "")
}

func endGemini(out *Output, event *py.Dict) {
	out.InputTokens, out.OutputTokens = count(event, "stats.input_tokens"), count(event, "stats.output_tokens")
	if str(event, "status") == "success" {
		out.Error = ""
		return
	}
	earlier := out.Error // with no error of its own, the reason is in an earlier event
	if earlier == noEnding {
		earlier = ""
	}
	out.fail(str(event, "error.message"), str(event, "error.type"), earlier)
}

// parseOpencode has no closing event to go by: a run is whole if it has text, no error, and does not end on a
// tool call.
func parseOpencode(out *Output, events []*py.Dict) {
	var blocks []string
	message, reason, failed := "", "", false
	for _, event := range events {
		out.noteSession(str(event, "sessionID"))
		part := member[any](event, "part")
		switch str(event, "type") {
		case "text":
			if id := str(part, "messageID"); id != message {
				message, blocks = id, nil
			}
			if block := str(part, "text"); block != "" {
				blocks = append(blocks, block)
			}
		case "step_finish":
			reason = str(part, "reason")
			out.InputTokens += count(part, "tokens.input", "tokens.cache.read", "tokens.cache.write")
			out.OutputTokens += count(part, "tokens.output")
		case "error":
			out.fail(str(event, "error.data.message"), str(event, "error.name"))
			failed = true
		}
	}
	out.Text = strings.Join(blocks, "\n\n")
	switch {
	case failed:
	case reason == "tool-calls":
		out.fail("it stopped at a tool call, which may have been refused")
	case out.Text == "":
		out.fail("its output has no text")
	default:
		out.Error = ""
	}
}

func parseGrok(out *Output, events []*py.Dict) {
	var pieces []string
	for _, event := range events {
		out.noteSession(str(event, "sessionId"))
		_, stopped := event.Get("stopReason")
		switch kind := str(event, "type"); {
		case kind == "text":
			pieces = append(pieces, str(event, "data"))
		case kind == "error":
			out.fail(str(event, "message"))
		case kind == "end":
			endGrok(out, event)
		case kind == "" && stopped:
			pieces = []string{str(event, "text")}
			endGrok(out, event)
		}
	}
	out.Text = strings.Join(pieces, "")
}

func endGrok(out *Output, event *py.Dict) {
	takeUsage(out, event)
	switch reason := str(event, "stopReason"); {
	case reason == "end_turn" || reason == "EndTurn":
		out.Error = ""
	case out.Error != "" && out.Error != noEnding: // an error event says more
	case reason == "":
		out.fail()
	default:
		out.fail("it stopped early: " + reason)
	}
}

func parseMuse(out *Output, events []*py.Dict) {
	var pieces []string
	for _, event := range events {
		if str(event, "stream.kind") == "session" {
			out.noteSession(str(event, "stream.id"))
		}
		kind := str(event, "payload_type")
		switch ending, terminal := strings.CutPrefix(kind, "run.terminal."); {
		case kind == "run.output.delta":
			pieces = append(pieces, str(event, "payload.text"))
		case terminal && ending == "completed":
			out.Error = ""
			if whole := str(event, "payload.text"); whole != "" {
				pieces = []string{whole}
			}
		case terminal:
			out.fail(str(event, "payload.reason"), ending)
		}
	}
	out.Text = strings.Join(pieces, "")
}
