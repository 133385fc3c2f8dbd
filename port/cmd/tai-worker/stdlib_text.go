package main

import (
	"math"
	"math/big"
	"slices"

	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func getItem(c *worker.Call) (any, error) {
	s := worker.Arg[string](c, 0, "a")
	bounds, isSlice := worker.Arg[any](c, 1, "b").(worker.Slice)
	if !isSlice {
		return py.At(s, worker.Arg[*big.Int](c, 1, "b"))
	}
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

func stripper(stripSpace func(s string) string, stripChars func(s, chars string) string) worker.Function {
	return func(c *worker.Call) (any, error) {
		s := worker.Arg[string](c, 0, "self")
		if chars := worker.Opt[*string](c, 1, "chars", nil); chars != nil {
			return stripChars(s, *chars), nil
		}
		return stripSpace(s), nil
	}
}

func splitter(
	atSep func(s, sep string, maxSplit int) ([]string, error),
	atSpace func(s string, maxSplit int) []string,
) worker.Function {
	return func(c *worker.Call) (any, error) {
		s := worker.Arg[string](c, 0, "self")
		maxSplit := worker.Opt(c, 2, "maxsplit", -1)
		if sep := worker.Opt[*string](c, 1, "sep", nil); sep != nil {
			return atSep(s, *sep, maxSplit)
		}
		return atSpace(s, maxSplit), nil
	}
}

func splitLines(c *worker.Call) (any, error) {
	return py.SplitLines(worker.Arg[string](c, 0, "self"), worker.Opt(c, 1, "keepends", false)), nil
}

func predicate(test func(rune) bool) worker.Function {
	return worker.Bind(func(s string) bool { return py.Every(s, test) }, "self")
}

// choice reads an optional str that must be one of choices. The first is the default.
func choice[T ~string](c *worker.Call, position int, name string, choices ...T) T {
	chosen := T(worker.Opt(c, position, name, string(choices[0])))
	if !slices.Contains(choices, chosen) {
		c.Refuse("argument %s: got %q, want one of %q", name, chosen, choices)
	}
	return chosen
}

// errorHandler reads the parameters encoding and errors, which follow the first.
func errorHandler(c *worker.Call, usual py.Handler) py.Handler {
	choice(c, 1, "encoding", "utf-8", "utf8", "UTF-8")
	return choice(c, 2, "errors",
		usual, py.Strict, py.Replace, py.Ignore, py.BackslashReplace, py.SurrogateEscape, py.SurrogatePass)
}

func decode(c *worker.Call) (any, error) {
	return errorHandler(c, py.Strict).Decode(worker.Arg[[]byte](c, 0, "self"))
}

func encode(c *worker.Call) (any, error) {
	return errorHandler(c, py.Strict).Encode(worker.Arg[string](c, 0, "self"))
}

func streamLines(c *worker.Call) (any, error) {
	return py.StreamLines(worker.Arg[string](c, 0, "initial_value"), worker.Opt(c, 1, "newline", new("\n")))
}

func isPrintable(s string) bool { return s == "" || py.Every(s, py.IsPrintable) }
