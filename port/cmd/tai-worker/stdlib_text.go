package main

import (
	"math"
	"math/big"

	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func getItem(c *serve.Call) (any, error) {
	s := c.Str("a")
	if !serve.Is[serve.Slice](c, "b") {
		return py.At(s, c.BigInt("b"))
	}
	bounds := c.Slice("b")
	from, fromFits := sliceBound(bounds.Start, 0)
	to, toFits := sliceBound(bounds.Stop, math.MaxInt)
	if bounds.Step == nil && fromFits && toFits {
		return py.Slice(s, from, to), nil
	}
	return py.SliceStep(s, bounds.Start, bounds.Stop, bounds.Step)
}

func sliceBound(bound *big.Int, omitted int) (value int, fits bool) {
	if bound == nil {
		return omitted, true
	}
	return int(bound.Int64()), bound.IsInt64()
}

func stripper(space func(s string) string, chars func(s, chars string) string) serve.Func {
	return func(c *serve.Call) (any, error) {
		s := c.Str("self")
		if c.None("chars") {
			return space(s), nil
		}
		return chars(s, c.Str("chars")), nil
	}
}

func split(c *serve.Call) (any, error) {
	s, sep, maxSplit := c.Str("self"), serve.Maybe(c, "sep", c.Str), serve.Or(c, "maxsplit", c.Int, -1)
	if sep == nil {
		return py.FieldsN(s, maxSplit), nil
	}
	return py.Split(s, *sep, maxSplit)
}

func splitLines(c *serve.Call) (any, error) {
	return py.SplitLines(c.Str("self"), serve.Or(c, "keepends", c.Bool, false)), nil
}

func predicate(test func(rune) bool) serve.Func {
	return serve.Text("self", func(s string) bool { return py.Every(s, test) })
}

// findClass is re.findall for the three patterns that package py has a predicate for.
func findClass(c *serve.Call) (any, error) {
	classes := map[string]func(rune) bool{`\w`: py.IsWord, `\d`: py.IsDecimal, `\s`: py.IsSpace}
	test := classes[serve.Choice(c, "pattern", `\w`, `\d`, `\s`)]
	var found []string
	for _, r := range py.Runes(c.Str("string")) {
		if test(r) {
			found = append(found, string(r))
		}
	}
	return found, nil
}

// codec reads the parameters encoding and errors.
func codec(c *serve.Call, usual py.Handler) py.Handler {
	serve.Choice(c, "encoding", "utf-8", "utf8", "UTF-8")
	if !c.Has("errors") {
		return usual
	}
	return serve.Choice(c, "errors", py.Strict, py.Replace, py.Ignore, py.BackslashReplace, py.SurrogateEscape, py.SurrogatePass)
}

func decode(c *serve.Call) (any, error) {
	data := c.Bytes("self")
	return codec(c, py.Strict).Decode(data)
}

func encode(c *serve.Call) (any, error) {
	s := c.Str("self")
	return codec(c, py.Strict).Encode(s)
}

func streamLines(c *serve.Call) (any, error) {
	s, newline := c.Str("initial_value"), new("\n")
	if c.Has("newline") {
		newline = serve.Maybe(c, "newline", c.Str)
	}
	return py.StreamLines(s, newline)
}

func isPrintable(s string) bool { return s == "" || py.Every(s, py.IsPrintable) }
