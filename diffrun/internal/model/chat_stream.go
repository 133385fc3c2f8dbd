package model

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// chatStream writes one streamed reply of Chat Completions, with its quirks.
type chatStream struct {
	out *stream
	a   *answer
}

func streamChat(out *stream, a *answer, q *query) {
	c := chatStream{out: out, a: a}
	// Only a client that asks for usage must be ready for a chunk with no choices.
	wantsUsage := field(q.fields.Get("stream_options"), "include_usage") == true
	if wantsUsage && a.Has(cases.EmptyChoices) {
		c.chunk("choices", array(), "prompt_filter_results", array())
	}
	c.sendTexts()
	c.sendCalls()
	if a.Error != "" {
		out.data(openAIFailure(http.StatusInternalServerError, a.Error))
	}
	if a.endsEarly() {
		return
	}
	if !a.Has(cases.NoFinish) {
		c.choice(object(), a.finishReason())
	}
	if wantsUsage {
		c.chunk("choices", array(), "usage", chatUsage(a))
	}
	if !a.Has(cases.NoDone) {
		out.data("[DONE]")
	}
}

func (c chatStream) chunk(pairs ...any) {
	c.out.data(chatEnvelope(c.a, "chat.completion.chunk", pairs...))
}

func (c chatStream) choice(delta jsonText, finish any) {
	c.chunk("choices", array(object("index", 0, "delta", delta, "finish_reason", finish)))
}

func (c chatStream) delta(pairs ...any) {
	c.choice(object(c.withNulls(pairs, "role", "content", "tool_calls")...), nil)
}

// withNulls adds a null for each key that pairs lacks, if the reply has that quirk.
func (c chatStream) withNulls(pairs []any, keys ...any) []any {
	for _, key := range keys {
		given := false
		for pair := range slices.Chunk(pairs, 2) {
			given = given || pair[0] == key
		}
		if !given && c.a.Has(cases.Nulls) {
			pairs = append(pairs, key, nil)
		}
	}
	return pairs
}

func (c chatStream) sendTexts() {
	a := c.a
	if len(a.Deltas) == 0 {
		c.delta("role", "assistant", "content", chatContent(a, ""))
	}
	for _, delta := range a.Deltas {
		c.choice(jsonText(strings.ReplaceAll(delta, "\n", " ")), nil) // A script may wrap a long delta.
	}
	for piece := range pieces(a.Reasoning, a.Chunk) {
		c.delta("reasoning_content", piece)
	}
	for piece := range pieces(a.Text, a.Chunk) {
		runes := wire.Runes(piece)
		wide := slices.IndexFunc(runes, func(r rune) bool { return utf16.RuneLen(r) == 2 })
		if wide >= 0 && a.Has(cases.SplitSurrogates) {
			high, low := utf16.EncodeRune(runes[wide])
			c.delta("content", wire.String(runes[:wide])+wire.String([]rune{high}))
			piece = wire.String([]rune{low}) + wire.String(runes[wide+1:])
		}
		c.delta("content", piece)
	}
}

// sendCalls never mixes the pieces of two calls' arguments, since a client that joined them could run the mixture.
func (c chatStream) sendCalls() {
	interleaved := c.a.Has(cases.Interleaved)
	for i := range c.a.Calls {
		c.openCall(i)
		if !interleaved {
			c.sendArguments(i)
		}
	}
	if interleaved {
		for i := range c.a.Calls {
			c.sendArguments(i)
		}
	}
}

// fragment sends a piece of call i.
func (c chatStream) fragment(i int, function []any, pairs ...any) {
	var index []any
	switch {
	case c.a.Has(cases.SameIndex):
		index = []any{"index", 0}
	case !c.a.Has(cases.NoIndex):
		index = []any{"index", i}
	}
	pairs = append(c.withNulls(pairs, "id", "type"), "function", object(c.withNulls(function, "name")...))
	c.delta("tool_calls", array(object(append(index, pairs...)...)))
}

func (c chatStream) openCall(i int) {
	call := c.a.Calls[i]
	head := append([]any{"id", call.ID, "type", "function"}, extraFields(c.a)...)
	name, rest := call.Name, ""
	if runes := wire.Runes(name); c.a.Has(cases.SplitName) && len(runes) > 1 {
		name, rest = wire.String(runes[:len(runes)/2]), wire.String(runes[len(runes)/2:])
	}
	var arguments any = ""
	if whole, ok := chatArguments(c.a, call).(jsonText); ok {
		arguments = whole
	}
	c.fragment(i, []any{"name", name, "arguments", arguments}, head...)
	if rest != "" {
		c.fragment(i, []any{"name", rest, "arguments", ""})
	}
}

func (c chatStream) sendArguments(i int) {
	call := c.a.Calls[i]
	text, _ := chatArguments(c.a, call).(string)
	for piece := range pieces(text, c.a.Chunk) {
		switch {
		case c.a.Has(cases.RepeatedID):
			c.fragment(i, []any{"name", call.Name, "arguments", piece}, "id", call.ID, "type", "function")
		case c.a.Has(cases.EmptyID):
			c.fragment(i, []any{"name", "", "arguments", piece}, "id", "")
		default:
			c.fragment(i, []any{"arguments", piece})
		}
	}
}
