package side

import (
	"encoding/json"

	"taidiff/cases/wire"
)

// Description is what a side says of one of its names.
type Description struct {
	Name     string
	Bound    bool
	Why      string // why it is not bound
	Constant bool
	Own      bool // it is the module's, and not part of Python's library
	// Signature is empty if it is not known, and then so is Params.
	Signature string
	Params    []Param
	// Strings and Numbers are the literals in its code.
	Strings []string
	Numbers []wire.Value
	// Uses names what of Python its code uses, such as "len", "re.sub" and ".lower".
	Uses []string
	// Lacks lists the names that an adapter's function reads from the module, and that the module does not have.
	Lacks []string
	// Methods describes the public methods of a class. A property is a Constant.
	Methods []Description
	// Returns is the schema of a method's result. Only $survey gives it.
	Returns wire.Value
	// Code is where a function's def stands, and its qualified name. It is zero for anything else.
	Code Definition
}

// Definition is a function, a class or a constant in a side's source.
type Definition struct {
	Name, Kind string
	File       string
	Line       int
	// Comparable is set if a suite can call or read it.
	Comparable bool
	// Uses lists the other definitions that its code reads, and Bindings the dotted names that stand for it.
	Uses, Bindings []string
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

// ParseDescription reads one entry of the built-in worker's reply to $describe or $survey.
func ParseDescription(o wire.Object) Description {
	d := Description{
		Name:      text(o, "name"),
		Bound:     o.Get("bound") == true,
		Why:       text(o, "why"),
		Constant:  o.Get("kind") == "constant",
		Own:       o.Get("own") == true,
		Signature: text(o, "signature"),
		Strings:   texts(array(o, "strings")),
		Numbers:   array(o, "numbers"),
		Uses:      texts(array(o, "uses")),
		Lacks:     texts(array(o, "lacks")),
		Returns:   o.Get("returns"),
	}
	_ = json.Unmarshal(wire.Encode(o.Get("code")), &d.Code) // Without it, nothing is known of the code.
	for _, item := range array(o, "params") {
		p, _ := item.(wire.Object)
		param := Param{Name: text(p, "name"), Kind: text(p, "kind"), Required: p.Get("required") == true, Schema: p.Get("schema")}
		param.Default, param.HasDefault = p.Lookup("default")
		d.Params = append(d.Params, param)
	}
	for _, item := range array(o, "methods") {
		method, _ := item.(wire.Object)
		d.Methods = append(d.Methods, ParseDescription(method))
	}
	return d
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
