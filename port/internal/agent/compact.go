package agent

import (
	"context"
	"errors"
	"strings"

	"taidiff/port/internal/data"
	"taidiff/port/internal/llm"
	"taidiff/port/py"
)

const (
	maxEntryChars      = 4000
	maxTranscriptChars = 48000
	summaryAttempts    = 3
)

func sizeOf(messages ...llm.Message) (size int) {
	for _, message := range messages {
		size += len(py.Dumps(message.Dict()))
	}
	return size
}

// cutPoint gives where the longest tail of at most keep bytes starts, but never at a tool result.
func cutPoint(messages []llm.Message, keep int) int {
	cut := len(messages)
	for ; cut > 1; cut-- {
		keep -= sizeOf(messages[cut-1])
		if keep < 0 {
			break
		}
	}
	for cut < len(messages) && messages[cut].Role == llm.RoleTool {
		cut++
	}
	return cut
}

// replaceWithSummary replaces what lies between the system message and cut. The latest prompt stays, wherever it is.
func replaceWithSummary(messages []llm.Message, cut int, summary string) []llm.Message {
	if cut <= 1 {
		return messages
	}
	note := "[Earlier messages were dropped]"
	if summary != "" {
		note = "[Summary of earlier messages]\n" + summary
	}
	kept := []llm.Message{messages[0], {Role: llm.RoleUser, Content: note}}
	tail := messages[min(cut, len(messages)):]
	_, inTail := lastPrompt(tail)
	if prompt, ok := lastPrompt(messages); ok && !inTail {
		kept = append(kept, prompt)
	}
	return append(kept, tail...)
}

// CompactMessages keeps the first message, the latest prompt and about keep bytes. A call stays with its results.
func CompactMessages(messages []llm.Message, keep int, summary string) []llm.Message {
	return replaceWithSummary(messages, cutPoint(messages, keep), summary)
}

// Transcript writes messages out for the summariser, leaving out the middle of each long one and of the whole.
func Transcript(messages []llm.Message, limit int) string {
	var entries []string
	for _, message := range messages {
		if message.Content != "" {
			entries = append(entries, dropMiddle(string(message.Role)+": "+message.Content, maxEntryChars))
		}
		for _, call := range message.Calls {
			entries = append(entries, dropMiddle("call: "+call.Name+" "+call.Arguments, maxEntryChars))
		}
	}
	return dropMiddle(strings.Join(entries, "\n"), limit)
}

func dropMiddle(s string, limit int) string {
	length, half := py.Len(s), limit/2
	if length <= limit {
		return s
	}
	return py.Slice(s, 0, half) + "[...]" + py.Slice(s, length-half, length)
}

func isOverflow(err error) bool {
	failure, ok := errors.AsType[*llm.ChatError](err)
	return ok && failure.Kind() == llm.Overflow
}

// summarise asks for a summary, of half as much after each overflow. It gives "" if nothing fits.
func (a *Agent) summarise(ctx context.Context, messages []llm.Message) (string, error) {
	limit := maxTranscriptChars
	for range summaryAttempts {
		transcript := Transcript(messages, limit)
		reply, err := a.Client.Complete(ctx, []llm.Message{
			{Role: llm.RoleSystem, Content: data.Prompt("COMPACT_PROMPT")},
			{Role: llm.RoleUser, Content: transcript},
		}, nil, nil)
		if err == nil {
			_, err = a.Store.AddStep(a.Session, reply.PromptTokens, reply.CompletionTokens)
		}
		if !isOverflow(err) {
			return py.Strip(reply.Text), err
		}
		limit = py.Len(transcript) / 2
	}
	return "", nil
}

// compact summarises about the older half of the history. It gives overflow back if that cannot make it smaller.
func (a *Agent) compact(ctx context.Context, overflow error) error {
	size := sizeOf(a.Messages...)
	shrinks := func(cut int, summary string) bool {
		return sizeOf(replaceWithSummary(a.Messages, cut, summary)...) < size
	}
	cut := cutPoint(a.Messages, sizeOf(a.Messages[1:]...)/2)
	if !shrinks(cut, "") {
		cut = len(a.Messages)
	}
	if !shrinks(cut, "") {
		return overflow
	}
	a.Host.UI.Note("the context is full; summarising earlier messages")
	summary, err := a.summarise(ctx, a.Messages[1:cut])
	if err != nil {
		return err
	}
	if !shrinks(cut, summary) {
		summary = ""
	}
	return a.Add(llm.Message{Role: llm.RoleSummary, Content: summary, Cut: cut})
}
