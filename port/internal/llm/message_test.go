package llm

import (
	"testing"

	"taidiff/port/py"
)

// A vault may hold messages that another tai wrote, which no script can plant.
func TestMessagesSurviveParsing(t *testing.T) {
	for why, saved := range map[string]string{
		"empty content":  `{"role": "assistant", "content": ""}`,
		"a result":       `{"role": "tool", "tool_call_id": "", "content": "done"}`,
		"a summary":      `{"role": "summary", "content": "gist", "cut": 7}`,
		"unknown fields": `{"role": "user", "content": "hi", "name": "x", "cache": {"z": 1.0, "a": null}}`,
		"null content, and a call's own fields": `{"role": "assistant", "content": null, "reasoning_content": "r", ` +
			`"tool_calls": [{"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}, "sig": [1]}]}`,
	} {
		object, err := py.Loads(saved)
		if err != nil {
			t.Fatal(err)
		}
		if got := py.Dumps(ParseMessage(object.(*py.Dict)).Dict()); got != saved {
			t.Errorf("%s:\n got %s\nwant %s", why, got, saved)
		}
	}
}
