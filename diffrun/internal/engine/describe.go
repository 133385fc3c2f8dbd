package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/worker"
)

// Description is what the reference's worker says of one name.
type Description struct {
	Bound    bool
	Why      string // it is not bound
	Constant bool
	Own      bool // it is the module's, and not one of Python's library
	// Signature is empty if it is not known, and then so are Params.
	Signature string
	Params    []Param
	// Strings and Numbers are the literals in its code.
	Strings []string
	Numbers []wire.Value
	// Lacks is the names that an adapter's function reads of the module, and that are not there.
	Lacks []string
}

// Param is one parameter of a function.
type Param struct {
	Name     string
	Kind     string // positional, keyword, either, varargs or varkw
	Required bool
	Schema   wire.Value
	// Default is known only if it is None, a bool, a finite number or a string.
	Default    wire.Value
	HasDefault bool
}

// Describe asks the reference about dotted names. A worker that does not know $describe gives an empty map.
func (s *Session) Describe(ctx context.Context, names []string) (map[string]Description, error) {
	return s.describe(ctx, ref, names)
}

// Names returns the functions and constants of the reference's module, in the order of its source.
func (s *Session) Names(ctx context.Context) ([]string, error) {
	items, err := s.askBuiltIn(ctx, ref, worker.NewCall("$names"))
	return texts(items), err
}

func (s *Session) describe(ctx context.Context, which side, names []string) (map[string]Description, error) {
	described := map[string]Description{}
	if len(names) == 0 || !s.side(which).BuiltIn() {
		return described, nil
	}
	var list wire.Array
	for _, name := range names {
		list = append(list, name)
	}
	items, err := s.askBuiltIn(ctx, which, worker.NewCall("$describe", list))
	for _, item := range items {
		o, _ := item.(wire.Object)
		d := Description{
			Bound: o.Get("bound") == true, Own: o.Get("own") == true, Why: text(o, "why"), Constant: o.Get("kind") == "constant", Signature: text(o, "signature"),
			Strings: texts(array(o, "strings")), Numbers: array(o, "numbers"), Lacks: texts(array(o, "lacks")),
		}
		for _, param := range array(o, "params") {
			p, _ := param.(wire.Object)
			fallback, known := p.Lookup("default")
			d.Params = append(d.Params, Param{text(p, "name"), text(p, "kind"), p.Get("required") == true, p.Get("schema"), fallback, known})
		}
		described[text(o, "name")] = d
	}
	return described, err
}

// askBuiltIn makes one of the runner's own calls to the built-in worker, and returns the list that it answers.
func (s *Session) askBuiltIn(ctx context.Context, which side, call worker.Call) (wire.Array, error) {
	w, err := s.rig(0).worker(which, false, 0)
	if err != nil {
		return nil, err
	}
	w.Limit = max(w.Limit, exportLimit) // It reads the whole source, whatever the limit for a case.
	reply, err := w.Call(ctx, call)
	if kind, message := reply.Error(); reply.Fault != nil {
		err = fmt.Errorf("asked for %s, the %s's worker %w", call.Fn, which.long(), reply.Fault)
	} else if kind != "" {
		err = fmt.Errorf("asked for %s, the %s's worker raised %s: %s", call.Fn, which.long(), kind, message)
	}
	return array(reply.Body, "ok"), err
}

func text(o wire.Object, key string) string {
	s, _ := o.Get(key).(string)
	return s
}

func array(o wire.Object, key string) wire.Array {
	a, _ := o.Get(key).(wire.Array)
	return a
}

func texts(items wire.Array) []string {
	var out []string
	for _, item := range items {
		if s, ok := item.(string); ok {
			out = append(out, s)
		}
	}
	return out
}

// Misfit says why a suite's calls cannot fit the signature, or returns "".
func (d Description) Misfit(f *project.Function) string {
	if d.Constant && len(f.Args)+len(f.Kwargs) > 0 {
		return "it is a constant, not a function"
	}
	if d.Signature == "" {
		return ""
	}
	keywords := slices.Sorted(maps.Keys(f.Kwargs))
	left, positions := slices.Clone(keywords), 0
	fits := true
	for _, p := range d.Params {
		switch {
		case p.Kind == "varargs":
			positions = len(f.Args)
		case p.Kind == "varkw":
			left = nil
		case p.Kind != "keyword" && positions < len(f.Args):
			positions++
		case p.Kind != "positional" && slices.Contains(left, p.Name):
			left = slices.DeleteFunc(left, func(name string) bool { return name == p.Name })
		case p.Required:
			fits = false
		}
	}
	if fits && positions == len(f.Args) && len(left) == 0 {
		return ""
	}
	passed := fmt.Sprintf("%d by position", len(f.Args))
	if len(keywords) > 0 {
		passed += " and " + strings.Join(keywords, ", ") + " by name"
	}
	return fmt.Sprintf("another signature: it takes %s, and the suite passes %s", d.Signature, passed)
}
