package main

import (
	"math"
	"math/big"

	"taidiff/port/py"
	"taidiff/port/py/worker"
)

// bounds reads an optional start and end, from that position on. As in a slice, a huge one is clamped.
func bounds(c *worker.Call, position int) []int {
	start, end := worker.Opt[*big.Int](c, position, "start", nil), worker.Opt[*big.Int](c, position+1, "end", nil)
	switch {
	case end != nil:
		return []int{clampedBound(start), clampedBound(end)}
	case start != nil:
		return []int{clampedBound(start)}
	}
	return nil
}

func clampedBound(bound *big.Int) int {
	n, fits := sliceBound(bound, 0)
	if !fits {
		return bound.Sign() * math.MaxInt
	}
	return n
}

// character reads an optional str of one code point.
func character(c *worker.Call, position int, name, usual string) rune {
	text := worker.Opt(c, position, name, usual)
	if py.Len(text) != 1 {
		c.Refuse("argument %s: got %q, want one character", name, text)
	}
	r, _ := py.DecodeRune(text)
	return r
}

// positional reads all the arguments from that position on.
func positional[T any](c *worker.Call, from int) []T {
	var rest []T
	for position := from; position < len(c.Args); position++ {
		rest = append(rest, worker.Arg[T](c, position, "args"))
	}
	return rest
}

func searcher(search func(s, sub string, bounds ...int) int) worker.Function {
	return func(c *worker.Call) (any, error) {
		return search(worker.Arg[string](c, 0, "self"), worker.Arg[string](c, 1, "sub"), bounds(c, 2)...), nil
	}
}

func padder(pad func(s string, width int, fill rune) string) worker.Function {
	return func(c *worker.Call) (any, error) {
		return pad(worker.Arg[string](c, 0, "self"), worker.Arg[int](c, 1, "width"), character(c, 2, "fillchar", " ")), nil
	}
}

func expandTabs(c *worker.Call) (any, error) {
	return py.ExpandTabs(worker.Arg[string](c, 0, "self"), worker.Opt(c, 1, "tabsize", 8)), nil
}

func format(c *worker.Call) (any, error) {
	return py.Format(worker.Arg[any](c, 0, "value"), worker.Opt(c, 1, "format_spec", ""))
}

func strFormat(c *worker.Call) (any, error) {
	kwargs := py.NewDict()
	for _, item := range c.Kwargs {
		kwargs.Set(py.Str(item.Key), item.Value)
	}
	return py.StrFormat(worker.Arg[string](c, 0, "self"), positional[any](c, 1), kwargs)
}

func percent(template string, args []any) (string, error) { return py.Percent(template, args...) }

// divider checks the function for machine integers too, on the arguments that it takes.
func divider(ofValues func(a, b any) (any, error), ofInts func(a, b int64) int64) worker.Function {
	return func(c *worker.Call) (any, error) {
		a, b := worker.Arg[any](c, 0, "a"), worker.Arg[any](c, 1, "b")
		m, aIsInt := a.(*big.Int)
		n, bIsInt := b.(*big.Int)
		if aIsInt && bIsInt && m.BitLen() < 32 && n.BitLen() < 32 && n.Sign() != 0 {
			return ofInts(m.Int64(), n.Int64()), nil
		}
		return ofValues(a, b)
	}
}

func sorted(c *worker.Call) (any, error) {
	return py.Sorted(worker.Arg[[]any](c, 0, "iterable"), worker.Opt(c, worker.Keyword, "reverse", false))
}

func sortedByFirst(pairs [][]any, reverse bool) ([][]any, error) {
	return py.SortedBy(pairs, func(pair []any) any { return pair[0] }, reverse)
}
