package main

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py/worker"
)

// truncating serves a function that shortens a text to the limit in the named parameter.
func truncating(truncate func(string, int) string, limitName string) worker.Function {
	return func(c *worker.Call) (any, error) {
		limit := worker.Arg[*big.Int](c, 1, limitName)
		return truncate(worker.Arg[string](c, 0, "text"), clamped(limit)), nil
	}
}

func chunkLines(s string, maxChars *big.Int) ([]string, error) {
	return text.ChunkLines(s, clamped(maxChars))
}

func spillCut(c *worker.Call) (any, error) {
	s := worker.Arg[string](c, 0, "text")
	stream := worker.Arg[string](c, 1, "stream")
	record := worker.Arg[string](c, 2, "record")
	head := worker.Opt(c, 3, "head", text.HeadBytes)
	tail := worker.Opt(c, 4, "tail", text.TailBytes)
	return text.SpillCut(s, stream, record, head, tail), nil
}

// clamped turns a limit of any size into an int. All limits that no text can reach act alike.
func clamped(n *big.Int) int {
	if !n.IsInt64() {
		return n.Sign() * math.MaxInt
	}
	return int(n.Int64())
}

func spillPage(stream, addressText string) any {
	address, err := text.SpillAddress(addressText)
	if err != nil {
		return err.Error()
	}
	page, banner, err := text.SpillPage(stream, address)
	return valueOrMessage([]string{page, banner}, err)
}

func matchingLines(pattern string, ignoreCase bool, lines []string) any {
	matcher, err := text.NewMatcher(pattern, ignoreCase)
	if err != nil {
		return err.Error()
	}
	var found []any
	for _, line := range lines {
		found = append(found, matcher.Search(line))
	}
	return found
}

// redactPieces gives the joined pieces hidden at once, and what a stream passes on as they come, flushed twice.
func redactPieces(c *worker.Call) (any, error) {
	var secrets []text.Secret
	for i, value := range worker.Arg[[]string](c, 0, "values") {
		secrets = append(secrets, text.Secret{Name: "S" + strconv.Itoa(i), Value: value})
	}
	pieces := worker.Arg[[]string](c, 1, "pieces")
	secrets = append(secrets, text.Secret{Name: text.TypedName, Value: worker.Opt(c, 2, "typed", "")})
	redactor := text.NewRedactor(secrets...)
	var shown []string
	stream := text.RedactingStream{
		Redactor: func() text.Redactor { return redactor },
		Sink:     func(s string) { shown = append(shown, s) },
	}
	for _, piece := range pieces {
		stream.Write(piece)
	}
	stream.Flush()
	stream.Flush()
	return []any{redactor.Hide(strings.Join(pieces, "")), shown}, nil
}

// redactBytes gives what is passed on of a program's output that is read size bytes at a time.
func redactBytes(value string, output []byte, size int) (any, error) {
	redactor := text.NewRedactor(text.Secret{Name: "S", Value: value})
	var shown strings.Builder
	stream := text.NewRedactingWriter(func() text.Redactor { return redactor }, func(s string) { shown.WriteString(s) })
	for piece := range slices.Chunk(output, size) {
		if _, err := stream.Write(piece); err != nil {
			return nil, err
		}
	}
	stream.Finish()
	return shown.String(), nil
}
