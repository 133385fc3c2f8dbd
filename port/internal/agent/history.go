package agent

import (
	"slices"

	"taidiff/port/internal/llm"
	"taidiff/port/py"
)

// answeredBy gives a test for the call that a result belongs to.
func answeredBy(result llm.Message) func(llm.ToolCall) bool {
	return func(call llm.ToolCall) bool { return call.ID == result.CallID }
}

func resultMessage(callID, result string) llm.Message {
	return llm.Message{Role: llm.RoleTool, CallID: callID, Content: result}
}

// lastPrompt gives the user's latest message, and whether there is one.
func lastPrompt(messages []llm.Message) (llm.Message, bool) {
	for _, message := range slices.Backward(messages) {
		if message.Role == llm.RoleUser {
			return message, true
		}
	}
	return llm.Message{}, false
}

// pendingCalls gives the calls at the end of a history that have no result yet.
func pendingCalls(messages []llm.Message) []llm.ToolCall {
	for i, message := range slices.Backward(messages) {
		if message.Role != llm.RoleTool {
			calls := slices.Clone(message.Calls)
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
	answerWaiting := func() {
		for _, call := range waiting {
			clean = append(clean, resultMessage(call.ID, "error: the result was lost"))
		}
	}
	for _, message := range messages {
		if message.Role != llm.RoleTool {
			answerWaiting()
			waiting = slices.Clone(message.Calls)
			if message.Role != llm.RoleAssistant || len(waiting) > 0 || py.Strip(message.Content) != "" {
				clean = append(clean, message)
			}
		} else if i := slices.IndexFunc(waiting, answeredBy(message)); i >= 0 {
			waiting = slices.Delete(waiting, i, i+1)
			clean = append(clean, message)
		}
	}
	answerWaiting()
	return clean
}
