package gen

import (
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// editBudget is the splitBudget of an edited string. Most edits are refused, so a refusal must be cheap.
const editBudget = 1 << 13

// parserOnly lists the specs whose values are for parsers, and must never be run, opened or fetched.
var parserOnly = []string{"url", "shell", "path-text"}

// Edits returns a test of whether a call that is within the specs may be changed into another.
//
// It is stricter than [Calls.Allows], which ignores the order of keys, and passes a string with too many ways to split.
// If mayAct is set, the function is allowed to reach outside its folder. An argument that holds a spec for parsers
// then keeps the value that was drawn for it.
func (f Function) Edits(mayAct bool) func(from, to Call) bool {
	strict, err := f.compile(compiler{strict: true})
	if err != nil { // Some spec has no value that the strict test can decide.
		return func(Call, Call) bool { return false }
	}
	allows := func(of spec, raw any, v wire.Value) bool { return (!mayAct || !isParserOnly(raw)) && of.allows(v) }
	return func(from, to Call) bool {
		if len(to.Args) < strict.required || len(to.Args) > len(strict.args) || !hasPlainKeys(to.Kwargs) {
			return false
		}
		for i, v := range to.Args {
			isSame := i < len(from.Args) && wire.Equal(v, from.Args[i])
			if !isSame && !allows(strict.args[i], f.Args[i], v) {
				return false
			}
		}
		passed := 0
		for _, field := range strict.kwargs.fields {
			v, isPassed := to.Kwargs.Lookup(field.key)
			old, wasPassed := from.Kwargs.Lookup(field.key)
			switch {
			case !isPassed && field.optional:
				continue
			case !isPassed:
				return false
			case (!wasPassed || !wire.Equal(v, old)) && !allows(field.spec, f.Kwargs[field.key], v):
				return false
			}
			passed++
		}
		return passed == len(to.Kwargs)
	}
}

// Edits is to an object's cases what [Function.Edits] is to a call. An argument may stand for an earlier result only
// if its result_of names that call's method.
func (o Object) Edits(mayAct bool) func(from, to cases.Case) bool {
	constructorEdits := o.Constructor.Edits(mayAct)
	var names []string
	for _, m := range o.Methods {
		names = append(names, m.Name)
	}
	edits, resultOf := map[string]func(from, to Call) bool{}, map[string]map[string][]string{}
	for _, m := range o.Methods {
		plain, entries, err := m.withoutResults(names)
		if err == nil {
			edits[m.Name], resultOf[m.Name] = plain.Edits(mayAct), entries
		}
	}
	return func(from, to cases.Case) bool {
		for i, call := range to.Calls {
			if edits[call.Method] == nil || !refersWithin(call, resultOf[call.Method], to.Calls[:i]) {
				return false
			}
			var before Call
			if i < len(from.Calls) && from.Calls[i].Method == call.Method {
				before = literalCall(from.Calls[i])
			}
			if !edits[call.Method](before, literalCall(call)) {
				return false
			}
		}
		return len(to.Calls) <= maxCalls && constructorEdits(Call{from.Args, from.Kwargs}, Call{to.Args, to.Kwargs})
	}
}

// refersWithin reports whether each earlier result among a call's arguments is one that resultOf lists.
func refersWithin(call cases.MethodCall, resultOf map[string][]string, earlier []cases.MethodCall) bool {
	arguments := slices.Clone(call.Kwargs)
	for i, v := range call.Args {
		arguments = append(arguments, wire.Member{Key: strconv.Itoa(i), Value: v})
	}
	return !slices.ContainsFunc(arguments, func(argument wire.Member) bool {
		r, isResult := cases.AsEarlierResult(argument.Value)
		if !isResult {
			return false
		}
		if r.Call < 0 || r.Call >= len(earlier) {
			return true
		}
		return !slices.Contains(resultOf[argument.Key], strings.TrimSuffix(earlier[r.Call].Method+"."+r.Key, "."))
	})
}

// isParserOnly reports whether a spec, as the TOML library decoded it, names one of parserOnly at any depth.
func isParserOnly(raw any) bool {
	switch raw := raw.(type) {
	case string:
		return slices.Contains(parserOnly, raw)
	case []any:
		return slices.ContainsFunc(raw, isParserOnly)
	case map[string]any:
		for _, inner := range raw {
			if isParserOnly(inner) {
				return true
			}
		}
	}
	return false
}

// decidedSpec is a concat or a join that refuses the strings that it cannot split within its budget.
type decidedSpec struct{ spec }

// orderedSpec is an object spec that refuses its keys in another order.
type orderedSpec struct{ objectSpec }

func (o orderedSpec) allows(v wire.Value) bool {
	members, _ := v.(wire.Object)
	next := 0
	for _, m := range members {
		at := slices.IndexFunc(o.fields, func(f field) bool { return f.key == m.Key })
		if at >= 0 && at < next {
			return false
		}
		next = max(next, at)
	}
	return o.objectSpec.allows(v)
}

// stricter wraps a spec that allows more than it would ever draw.
func stricter(of spec) spec {
	switch of := of.(type) {
	case concatSpec, joinSpec:
		return decidedSpec{of}
	case objectSpec:
		return orderedSpec{of}
	}
	return of
}

func (d decidedSpec) allows(v wire.Value) bool {
	return isString(v) && d.allowsPart(asText(v), new(editBudget))
}

func (d decidedSpec) allowsPart(text string, budget *int) bool {
	return allowsPart(d.spec, text, budget) && *budget >= 0
}
