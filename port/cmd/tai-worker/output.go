package main

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
)

// truncating serves a function that shortens a text to the limit in the named parameter.
func truncating(truncate func(string, int) string, limit string) serve.Func {
	return func(c *serve.Call) (any, error) { return truncate(c.Str("text"), clamped(c, limit)), nil }
}

func chunkLines(c *serve.Call) (any, error) {
	return text.ChunkLines(c.Str("text"), clamped(c, "max_chars"))
}

func spillCut(c *serve.Call) (any, error) {
	return text.SpillCut(c.Str("text"), c.Str("stream"), c.Str("record"),
		serve.Or(c, "head", c.Int, text.HeadBytes), serve.Or(c, "tail", c.Int, text.TailBytes)), nil
}

func loadJSON(c *serve.Call) (any, error) {
	return text.LoadJSON(c.Str("text"))
}

// clamped reads a limit of any size. One that no text can reach acts as any other such does.
func clamped(c *serve.Call, name string) int {
	n := c.BigInt(name)
	if !n.IsInt64() {
		return n.Sign() * math.MaxInt
	}
	return int(n.Int64())
}

func spillPage(c *serve.Call) (any, error) {
	stream := c.Str("text")
	address, err := text.SpillAddress(c.Str("address"))
	if err != nil {
		return err.Error(), nil
	}
	page, banner, err := text.SpillPage(stream, address)
	if err != nil {
		return err.Error(), nil
	}
	return []string{page, banner}, nil
}

func matchingLines(c *serve.Call) (any, error) {
	matcher, err := text.NewMatcher(c.Str("pattern"), c.Bool("ignore_case"))
	lines := c.Strs("lines")
	if err != nil {
		return err.Error(), nil
	}
	var found []any
	for _, line := range lines {
		found = append(found, matcher.Search(line))
	}
	return found, nil
}

// veil gives the joined pieces hidden at once, and what a stream passes on as they come, flushed twice.
func veil(c *serve.Call) (any, error) {
	var secrets []text.Secret
	for i, value := range c.Strs("values") {
		secrets = append(secrets, text.Secret{Name: "S" + strconv.Itoa(i), Value: value})
	}
	pieces := c.Strs("pieces")
	hider := text.NewVeil(append(secrets, text.Secret{Name: text.TypedName, Value: serve.Or(c, "typed", c.Str, "")})...)
	var shown []string
	stream := text.VeiledStream{Veil: func() text.Veil { return hider }, Sink: func(s string) { shown = append(shown, s) }}
	for _, piece := range pieces {
		stream.Write(piece)
	}
	stream.Flush()
	stream.Flush()
	return []any{hider.Hide(strings.Join(pieces, "")), shown}, nil
}

// veilBytes gives what is passed on of a program's output that is read size bytes at a time.
func veilBytes(c *serve.Call) (any, error) {
	hider := text.NewVeil(text.Secret{Name: "S", Value: c.Str("value")})
	var shown strings.Builder
	stream := text.NewVeiledBytes(func() text.Veil { return hider }, func(s string) { shown.WriteString(s) })
	for piece := range slices.Chunk(c.Bytes("output"), c.Int("size")) {
		if _, err := stream.Write(piece); err != nil {
			return nil, err
		}
	}
	stream.Finish()
	return shown.String(), nil
}
