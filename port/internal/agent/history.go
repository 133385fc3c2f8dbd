package agent

import (
	"slices"

	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

func roleOf(message llm.Message) string    { return text.Member[string](message, "role") }
func contentOf(message llm.Message) string { return text.Member[string](message, "content") }

func callsOf(message llm.Message) []llm.ToolCall {
	var calls []llm.ToolCall
	for _, call := range text.Member[[]any](message, "tool_calls") {
		function := text.Member[any](call, "function")
		calls = append(calls, llm.ToolCall{
			ID:        text.Member[string](call, "id"),
			Name:      text.Member[string](function, "name"),
			Arguments: text.Member[string](function, "arguments"),
		})
	}
	return calls
}

// answeredBy gives a test for the call that a result belongs to.
func answeredBy(result llm.Message) func(llm.ToolCall) bool {
	return func(call llm.ToolCall) bool { return call.ID == text.Member[string](result, "tool_call_id") }
}

func resultMessage(callID, result string) llm.Message {
	return py.NewDict("role", "tool", "tool_call_id", callID, "content", result)
}

// lastPrompt gives nil if there is none.
func lastPrompt(messages []llm.Message) llm.Message {
	for _, message := range slices.Backward(messages) {
		if roleOf(message) == "user" {
			return message
		}
	}
	return nil
}

// pendingCalls gives the calls at the end of a history that have no result yet.
func pendingCalls(messages []llm.Message) []llm.ToolCall {
	for i, message := range slices.Backward(messages) {
		if roleOf(message) != "tool" {
			calls := callsOf(message)
			for _, result := range messages[i+1:] {
				calls = slices.DeleteFunc(calls, answeredBy(result))
			}
			return calls
		}
	}
	return nil
}

// CleanHistory gives each call exactly one result, and drops replies with neither text nor calls.
func CleanHistory(messages []llm.Message) []llm.Message {
	var clean []llm.Message
	var waiting []llm.ToolCall
	giveUp := func() {
		for _, call := range waiting {
			clean = append(clean, resultMessage(call.ID, "error: the result was lost"))
		}
	}
	for _, message := range messages {
		if role := roleOf(message); role != "tool" {
			giveUp()
			waiting = callsOf(message)
			if role != "assistant" || len(waiting) > 0 || py.Strip(contentOf(message)) != "" {
				clean = append(clean, message)
			}
		} else if i := slices.IndexFunc(waiting, answeredBy(message)); i >= 0 {
			waiting = slices.Delete(waiting, i, i+1)
			clean = append(clean, message)
		}
	}
	giveUp()
	return clean
}
