package goal

import (
	"cmp"
	"strings"

	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
)

const (
	maxEntries    = 40
	maxEntryChars = 2000
)

// Brief gives the goal, the end of a history that has begun, and the checks that can settle a finding.
func Brief(goal string, messages []llm.Message, checks string) string {
	var entries []string
	add := func(entry string) { entries = append(entries, text.TruncateMiddle(entry, maxEntryChars)) }
	for _, message := range messages[1:] {
		if message.Content != "" {
			add(string(message.Role) + ": " + message.Content)
		}
		for _, call := range message.Calls {
			add("call: " + call.Name + " " + call.Arguments)
		}
	}
	transcript := strings.Join(entries[max(len(entries)-maxEntries, 0):], "\n")
	return "Goal:\n" + goal + "\n\nTranscript:\n" + transcript + "\n\nChecks:\n" + cmp.Or(checks, "none")
}
