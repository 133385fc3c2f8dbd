package gen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const (
	usualCalls = 24   // Most sequences have at most so many calls.
	maxCalls   = 1200 // A sequence may be as long as a numeric literal, which is often a capacity, up to this.
)

// Object describes the cases of one object suite: a call of the constructor, and then calls of its methods.
type Object struct {
	// Constructor has the suite's name, fragments and numbers.
	Constructor Method
	Methods     []Method
}

// Method describes the calls of one method.
type Method struct {
	Function
	// Params names the positional parameters, as far as they are known. Parameters of one name share their values.
	Params []string
}

// Sequences generates the cases of an Object. It is safe for concurrent use.
type Sequences struct {
	constructor *method
	methods     []*method
}

// method is a compiled Method. Its maps are keyed by an argument's position, in digits, or by its keyword.
type method struct {
	*Calls
	params   []string
	resultOf map[string][]string // the entries of result_of: "method" or "method.key"
}

// Compile checks the specs. An error begins with its place, such as `method "put": args[1]`.
func (o Object) Compile() (*Sequences, error) {
	calls, err := o.Constructor.Compile()
	if err != nil {
		return nil, err
	}
	sequences := &Sequences{constructor: &method{Calls: calls, params: o.Constructor.Params}}
	var names []string
	for _, m := range o.Methods {
		names = append(names, m.Name)
	}
	for _, m := range o.Methods {
		compiled, err := m.compile(names)
		if err != nil {
			return nil, fmt.Errorf("method %q: %w", m.Name, err)
		}
		sequences.methods = append(sequences.methods, compiled)
	}
	return sequences, nil
}

func (m Method) compile(methodNames []string) (*method, error) {
	plain, resultOf, err := m.withoutResults(methodNames)
	if err != nil {
		return nil, err
	}
	calls, err := plain.Compile()
	return &method{Calls: calls, params: m.Params, resultOf: resultOf}, err
}

// withoutResults takes result_of out of a method's specs, and returns its entries for each argument.
func (m Method) withoutResults(methodNames []string) (plain Function, resultOf map[string][]string, err error) {
	resultOf = map[string][]string{}
	m.Args = slices.Clone(m.Args)
	m.Kwargs = maps.Clone(m.Kwargs)
	for i, raw := range m.Args {
		m.Args[i], resultOf[strconv.Itoa(i)], err = takeResultOf(raw, methodNames)
		if err != nil {
			return plain, nil, fmt.Errorf("args[%d].result_of: %w", i, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.Kwargs)) {
		m.Kwargs[key], resultOf[key], err = takeResultOf(m.Kwargs[key], methodNames)
		if err != nil {
			return plain, nil, fmt.Errorf("kwargs.%s.result_of: %w", key, err)
		}
	}
	return m.Function, resultOf, nil
}

// takeResultOf removes the key result_of from a spec's table, and returns its entries.
func takeResultOf(raw any, methodNames []string) (rest any, entries []string, err error) {
	table, _ := raw.(map[string]any)
	if table["result_of"] == nil {
		return raw, nil, nil
	}
	items, isList := table["result_of"].([]any)
	if !isList {
		return nil, nil, fmt.Errorf(`got %v, want a list such as ["create", "find.id"]`, table["result_of"])
	}
	for _, item := range items {
		entry := fmt.Sprint(item)
		name, _, _ := strings.Cut(entry, ".")
		if !slices.Contains(methodNames, name) {
			return nil, nil, fmt.Errorf("no method %q is listed; %s", name, cases.Suggest(name, methodNames))
		}
		entries = append(entries, entry)
	}
	table = maps.Clone(table)
	delete(table, "result_of")
	return table, entries, nil
}

// Case returns the arguments of the constructor and the calls of case i of a seed. Values may share memory.
func (q *Sequences) Case(seed uint64, i int) (Call, []cases.MethodCall) {
	drawn := drawCase(q.constructor.name, seed, i, q.constructor.literals, q.draw)
	return drawn.constructor, drawn.calls
}

// Allows reports whether a case calls only listed methods, and within their specs.
func (q *Sequences) Allows(c cases.Case) bool {
	for _, call := range c.Calls {
		at := slices.IndexFunc(q.methods, func(m *method) bool { return m.name == call.Method })
		literal := literalCall(call)
		if at < 0 || !q.methods[at].Allows(literal.Args, literal.Kwargs) {
			return false
		}
	}
	return q.constructor.Allows(c.Args, c.Kwargs)
}

// literalCall returns a call's arguments, with the fallback of each earlier result in its place.
func literalCall(call cases.MethodCall) Call {
	literal := call.WithArguments(func(v wire.Value) wire.Value {
		if result, ok := cases.AsEarlierResult(v); ok {
			return result.Else
		}
		return v
	})
	return Call{literal.Args, literal.Kwargs}
}

// sequence is a case that is being drawn. State shows only when calls meet at one key, so most arguments are reused.
// How often, and which methods are called at all, varies from case to case.
type sequence struct {
	constructor Call
	calls       []cases.MethodCall

	passed       wire.Object // every argument so far, and each member of one, under its parameter's name or its key
	reusePercent int
	crossPercent int // So many of the reused values may come from a parameter with another name.
}

func (q *Sequences) draw(s *source) *sequence {
	seq := &sequence{
		calls:        []cases.MethodCall{},
		reusePercent: pick(s, []int{70, 85, 50, 85, 10}),
		crossPercent: pick(s, []int{0, 0, 15, 70}),
	}
	seq.constructor = seq.drawCall(s, q.constructor)
	if len(q.methods) == 0 {
		return seq
	}
	var weighted []*method
	for _, m := range q.methods {
		weighted = append(weighted, slices.Repeat([]*method{m}, pick(s, []int{1, 1, 1, 2, 4, 0}))...)
	}
	if len(weighted) == 0 {
		weighted = q.methods
	}
	s.inBulk = true
	s.depth = 1 // This keeps each of the many arguments small.
	for range s.callCount() {
		m := pick(s, weighted)
		call := seq.drawCall(s, m)
		seq.calls = append(seq.calls, cases.MethodCall{Method: m.name, Args: call.Args, Kwargs: call.Kwargs})
	}
	return seq
}

// callCount returns the length of a sequence. Only the first few cases that aim at a number are that long.
func (s *source) callCount() int {
	number, round, _ := s.targetNumber()
	if n, ok := smallInt(number); ok && n > usualCalls/2 && 3*n <= maxCalls && round < 4*certainRounds {
		s.index = 0 // Otherwise each of its arguments would have that length too.
		return 3 * n
	}
	if s.oneIn(30) {
		return s.between(usualCalls, 4*usualCalls)
	}
	return s.between(2, usualCalls)
}

func (seq *sequence) drawCall(s *source, m *method) Call {
	call := m.draw(s)
	for i, fresh := range call.Args {
		position := strconv.Itoa(i)
		name := position
		if i < len(m.params) {
			name = m.params[i]
		}
		call.Args[i] = seq.argument(s, name, m.args[i], fresh, m.resultOf[position])
	}
	for i, fresh := range call.Kwargs {
		at := slices.IndexFunc(m.kwargs.fields, func(f field) bool { return f.key == fresh.Key })
		call.Kwargs[i].Value = seq.argument(s, fresh.Key, m.kwargs.fields[at].spec, fresh.Value, m.resultOf[fresh.Key])
	}
	return call
}

// argument returns a value that was drawn for a parameter, or an earlier argument or result in its place.
func (seq *sequence) argument(s *source, name string, of spec, fresh wire.Value, resultOf []string) wire.Value {
	value, reused := fresh, false
	if s.below(100) < seq.reusePercent {
		value, reused = seq.earlierArgument(s, name, of)
	}
	if !reused {
		value = fresh
		members, _ := fresh.(wire.Object)
		seq.passed = append(seq.passed, members...)
	}
	if !reused || s.oneIn(3) { // A value that is listed again is the likelier to come a third time.
		seq.passed = append(seq.passed, wire.Member{Key: name, Value: value})
	}
	if len(resultOf) > 0 && !s.oneIn(3) {
		return seq.earlierResult(s, resultOf, value)
	}
	return value
}

func (seq *sequence) earlierArgument(s *source, name string, of spec) (wire.Value, bool) {
	const tries = 24
	anyName := s.below(100) < seq.crossPercent
	for try := 0; try < tries && len(seq.passed) > 0; try++ {
		earlier := pick(s, seq.passed)
		if (anyName || related(earlier.Key, name)) && of.allows(earlier.Value) {
			return earlier.Value, true
		}
	}
	return nil, false
}

// related reports whether two names are the same, or one only adds a word, as "session_id" does to "session" or "id".
func related(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return a == b || strings.HasPrefix(b, a+"_") || strings.HasSuffix(b, "_"+a)
}

// earlierResult refers to one of the calls so far that resultOf names. If there is none, it returns the fallback.
func (seq *sequence) earlierResult(s *source, resultOf []string, fallback wire.Value) wire.Value {
	var results []cases.EarlierResult
	for _, entry := range resultOf {
		name, key, _ := strings.Cut(entry, ".")
		for i, call := range seq.calls {
			if call.Method == name {
				results = append(results, cases.EarlierResult{Call: i, Key: key, Else: fallback})
			}
		}
	}
	if len(results) == 0 {
		return fallback
	}
	return pick(s, results).Value()
}
