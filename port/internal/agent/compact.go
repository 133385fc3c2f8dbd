package agent

import (
	"context"
	"errors"
	"math/big"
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
		size += len(py.Dumps(message))
	}
	return size
}

// cutPoint gives where the longest tail of at most keep bytes starts, but never at a tool result.
func cutPoint(messages []llm.Message, keep int) int {
	cut := len(messages)
	for ; cut > 1; cut-- {
		if keep -= sizeOf(messages[cut-1]); keep < 0 {
			break
		}
	}
	for cut < len(messages) && roleOf(messages[cut]) == "tool" {
		cut++
	}
	return cut
}

// fold replaces what lies between the system message and cut. The latest prompt stays, wherever it is.
func fold(messages []llm.Message, cut int, summary string) []llm.Message {
	if cut <= 1 {
		return messages
	}
	note := "[Earlier messages were dropped]"
	if summary != "" {
		note = "[Summary of earlier messages]\n" + summary
	}
	folded, tail := []llm.Message{messages[0], py.NewDict("role", "user", "content", note)}, messages[min(cut, len(messages)):]
	if prompt := lastPrompt(messages); prompt != nil && lastPrompt(tail) == nil {
		folded = append(folded, prompt)
	}
	return append(folded, tail...)
}

// CompactMessages keeps the first message, the latest prompt and about keep bytes. A call stays with its results.
func CompactMessages(messages []llm.Message, keep int, summary string) []llm.Message {
	return fold(messages, cutPoint(messages, keep), summary)
}

// Transcript writes messages out for the summariser, leaving out the middle of each long one and of the whole.
func Transcript(messages []llm.Message, limit int) string {
	var entries []string
	for _, message := range messages {
		if content := contentOf(message); content != "" {
			entries = append(entries, ends(roleOf(message)+": "+content, maxEntryChars))
		}
		for _, call := range callsOf(message) {
			entries = append(entries, ends("call: "+call.Name+" "+call.Arguments, maxEntryChars))
		}
	}
	return ends(strings.Join(entries, "\n"), limit)
}

func ends(s string, limit int) string {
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
			py.NewDict("role", "system", "content", data.Prompt("COMPACT_PROMPT")),
			py.NewDict("role", "user", "content", transcript),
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
	shrinks := func(cut int, summary string) bool { return sizeOf(fold(a.Messages, cut, summary)...) < size }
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
	return a.Add(py.NewDict("role", "summary", "content", summary, "cut", big.NewInt(int64(cut))))
}
