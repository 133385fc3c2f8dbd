package suite

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/shrink"
)

// Shrink removes calls, and then shrinks the arguments of those that are left.
// A generated case stays within its specs. Any other keeps the number of arguments of each call.
func (o *object) Shrink(start cases.Case, tries *int, test ShrinkTest) {
	withinSpecs := o.sequences.Allows(start)
	*tries *= 2 // shrink.Value takes one try for each candidate, beside the one that test takes.
	s := sequenceShrinker{best: start, tries: tries, test: func(c cases.Case, step shrink.Step) bool {
		return (!withinSpecs || o.sequences.Allows(c)) && test(c, step)
	}}
	for *tries > 0 {
		before := s.best.Input()
		s.removeCalls()
		s.removeOptional(withinSpecs)
		s.shrinkValues()
		if wire.Equal(before, s.best.Input()) {
			return
		}
	}
}

type sequenceShrinker struct {
	best  cases.Case
	tries *int
	test  ShrinkTest
}

// take makes a case the best one if it still shows the difference.
func (s *sequenceShrinker) take(c cases.Case, step shrink.Step) bool {
	if *s.tries <= 0 || !s.test(c, step) {
		return false
	}
	s.best = c
	return true
}

// removeCalls removes ever shorter runs of calls. It works from the end, since calls after the difference can all go.
func (s *sequenceShrinker) removeCalls() {
	for size := len(s.best.Calls); size > 0; size /= 2 {
		for end := len(s.best.Calls); end > 0 && *s.tries > 0; end -= size {
			s.take(withoutCalls(s.best, max(0, end-size), end), shrink.Cut)
		}
	}
}

// withoutCalls removes the calls in [from, to). An argument that was the result of one of them becomes its fallback.
func withoutCalls(c cases.Case, from, to int) cases.Case {
	c.Calls = slices.Delete(slices.Clone(c.Calls), from, to)
	return withArguments(c, func(_ int, v wire.Value) wire.Value {
		result, ok := cases.AsEarlierResult(v)
		switch {
		case !ok || result.Call < from:
			return v
		case result.Call < to:
			return result.Else
		}
		result.Call -= to - from
		return result.Value()
	})
}

// removeOptional leaves out each keyword, and if the specs can judge that, each call's last arguments.
func (s *sequenceShrinker) removeOptional(withinSpecs bool) {
	for i := range len(s.best.Calls) + 1 {
		for k := len(allCalls(s.best)[i].Kwargs) - 1; k >= 0; k-- {
			calls := allCalls(s.best)
			calls[i].Kwargs = calls[i].Kwargs.Without(calls[i].Kwargs[k].Key)
			s.take(withAllCalls(s.best, calls), shrink.Cut)
		}
		for n := len(allCalls(s.best)[i].Args) - 1; n >= 0 && withinSpecs; n-- {
			calls := allCalls(s.best)
			calls[i].Args = calls[i].Args[:n]
			s.take(withAllCalls(s.best, calls), shrink.Cut)
		}
	}
}

// shrinkValues shrinks each argument: first together with all that equal it, since calls often must share a key, and
// then alone.
func (s *sequenceShrinker) shrinkValues() {
	for at := range argumentsOf(s.best) {
		values := argumentsOf(s.best)
		var equal []int
		for i, v := range values {
			if wire.Equal(literal(v), literal(values[at])) {
				equal = append(equal, i)
			}
		}
		if len(equal) > 1 && equal[0] == at {
			s.shrinkTogether(equal)
		}
	}
	for at, v := range argumentsOf(s.best) {
		if result, ok := cases.AsEarlierResult(v); ok {
			s.take(withArguments(s.best, func(i int, v wire.Value) wire.Value {
				if i == at {
					return result.Else
				}
				return v
			}), shrink.Cut)
		}
		s.shrinkTogether([]int{at})
	}
}

// shrinkTogether shrinks some equal arguments, given by their indexes in argumentsOf.
func (s *sequenceShrinker) shrinkTogether(indexes []int) {
	start := wire.Object{{Key: "args", Value: wire.Array{literal(argumentsOf(s.best)[indexes[0]])}}}
	shrink.Value(start, s.tries, func(candidate wire.Value, step shrink.Step) bool {
		smaller := candidate.(wire.Object).Get("args").(wire.Array)
		return len(smaller) == 1 && s.take(withArguments(s.best, func(i int, v wire.Value) wire.Value {
			if !slices.Contains(indexes, i) {
				return v
			}
			if result, ok := cases.AsEarlierResult(v); ok {
				result.Else = smaller[0]
				return result.Value()
			}
			return smaller[0]
		}), step)
	})
}

// literal returns an argument, or the fallback of one that is an earlier result.
func literal(v wire.Value) wire.Value {
	if result, ok := cases.AsEarlierResult(v); ok {
		return result.Else
	}
	return v
}

// allCalls returns a new list of a case's calls that begins with the constructor's.
func allCalls(c cases.Case) []cases.MethodCall {
	return append([]cases.MethodCall{{Args: c.Args, Kwargs: c.Kwargs}}, c.Calls...)
}

// withAllCalls undoes allCalls.
func withAllCalls(c cases.Case, calls []cases.MethodCall) cases.Case {
	c.Args, c.Kwargs, c.Calls = calls[0].Args, calls[0].Kwargs, calls[1:]
	return c
}

// withArguments replaces every argument of a case. They are numbered through, from the constructor's first.
func withArguments(c cases.Case, replace func(index int, v wire.Value) wire.Value) cases.Case {
	calls := allCalls(c)
	index := -1
	for i, call := range calls {
		calls[i] = call.WithArguments(func(v wire.Value) wire.Value {
			index++
			return replace(index, v)
		})
	}
	return withAllCalls(c, calls)
}

// argumentsOf returns every argument of a case, in the order of withArguments.
func argumentsOf(c cases.Case) []wire.Value {
	var values []wire.Value
	withArguments(c, func(_ int, v wire.Value) wire.Value {
		values = append(values, v)
		return v
	})
	return values
}
