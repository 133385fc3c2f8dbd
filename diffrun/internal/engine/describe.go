package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/worker"
)

// Description is what the reference's worker says of one name.
type Description struct {
	Bound    bool
	Why      string // it is not bound
	Constant bool
	// Signature is empty if it is not known, and then so are Params.
	Signature string
	Params    []Param
	// Strings and Numbers are the literals in its code.
	Strings []string
	Numbers []wire.Value
}

// Param is one parameter of a function.
type Param struct {
	Name     string
	Kind     string // positional, keyword, either, varargs or varkw
	Required bool
	Schema   wire.Value
}

// Describe asks the reference about dotted names. A worker that does not know $describe gives an empty map.
func (s *Session) Describe(ctx context.Context, names []string) (map[string]Description, error) {
	described := map[string]Description{}
	if len(names) == 0 || !s.Project.Reference.BuiltIn() {
		return described, nil
	}
	var list wire.Array
	for _, name := range names {
		list = append(list, name)
	}
	items, err := s.askReference(ctx, worker.NewCall("$describe", list))
	for _, item := range items {
		o, _ := item.(wire.Object)
		d := Description{
			Bound: o.Get("bound") == true, Why: text(o, "why"), Constant: o.Get("kind") == "constant", Signature: text(o, "signature"),
			Numbers: array(o, "numbers"),
		}
		for _, literal := range array(o, "strings") {
			if s, ok := literal.(string); ok {
				d.Strings = append(d.Strings, s)
			}
		}
		for _, param := range array(o, "params") {
			p, _ := param.(wire.Object)
			d.Params = append(d.Params, Param{text(p, "name"), text(p, "kind"), p.Get("required") == true, p.Get("schema")})
		}
		described[text(o, "name")] = d
	}
	return described, err
}

// askReference makes one of the runner's own calls to the built-in worker, and returns the list that it answers.
func (s *Session) askReference(ctx context.Context, call worker.Call) (wire.Array, error) {
	w, err := s.rig(0).worker(ref, false, 0)
	if err != nil {
		return nil, err
	}
	w.Limit = max(w.Limit, exportLimit) // It reads the whole source, whatever the limit for a case.
	reply, err := w.Call(ctx, call)
	if kind, message := reply.Error(); reply.Fault != nil {
		err = fmt.Errorf("asked for %s, the reference's worker %w", call.Fn, reply.Fault)
	} else if kind != "" {
		err = fmt.Errorf("asked for %s, the reference's worker raised %s: %s", call.Fn, kind, message)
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
	return fmt.Sprintf("another signature: it takes %s, and the suite passes %d arguments and the keywords %v", d.Signature, len(f.Args), keywords)
}
