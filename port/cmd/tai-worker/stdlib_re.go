package main

import (
	"taidiff/port/py/re"
	"taidiff/port/py/worker"
)

// withPattern compiles the arguments pattern and flags, and hands the result to f.
func withPattern(flagsPosition int, f func(c *worker.Call, p *re.Pattern) (any, error)) worker.Function {
	return func(c *worker.Call) (any, error) {
		p, err := re.Compile(worker.Arg[string](c, 0, "pattern"), worker.Opt[re.Flag](c, flagsPosition, "flags", 0))
		if err != nil {
			return nil, err
		}
		return f(c, p)
	}
}

func reFindAll(c *worker.Call, p *re.Pattern) (any, error) {
	if p.Groups() > 1 {
		return p.FindAllGroups(worker.Arg[string](c, 1, "string"))
	}
	return p.FindAll(worker.Arg[string](c, 1, "string"))
}

func reSplit(c *worker.Call, p *re.Pattern) (any, error) {
	return p.SplitValues(worker.Arg[string](c, 1, "string"), worker.Opt(c, 2, "maxsplit", 0))
}

func reSub(c *worker.Call, p *re.Pattern) (any, error) {
	return p.Sub(worker.Arg[string](c, 1, "repl"), worker.Arg[string](c, 2, "string"), worker.Opt(c, 3, "count", 0))
}

func reFirstMatches(c *worker.Call, p *re.Pattern) (any, error) {
	var shown []any
	for _, find := range []func(string, ...int) (*re.Match, error){p.Search, p.Match, p.FullMatch} {
		match, err := find(worker.Arg[string](c, 1, "string"), bounds(c, 3)...)
		if err != nil {
			return nil, err
		}
		shown = append(shown, shownMatch(p, match))
	}
	return shown, nil
}

func reFindIter(c *worker.Call, p *re.Pattern) (any, error) {
	var shown []any
	for match, err := range p.FindIter(worker.Arg[string](c, 1, "string"), bounds(c, 3)...) {
		if err != nil {
			return nil, err
		}
		shown = append(shown, shownMatch(p, match))
	}
	return shown, nil
}

func shownMatch(p *re.Pattern, m *re.Match) any {
	if m == nil {
		return nil
	}
	spans := make([][2]int, p.Groups()+1)
	for group := range spans {
		spans[group] = [2]int{m.Start(group), m.End(group)}
	}
	return []any{m.Group(0), m.Groups(), m.GroupDict(), spans, noneIfZero(m.LastIndex()), noneIfZero(m.LastGroup())}
}

func noneIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
