package scaffold

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/side"
	"taidiff/gen"
)

const (
	maxSignature = 300 // code points
	// maxVarargs is how many values a *args parameter gets at most.
	maxVarargs = 3
)

// entry returns the lines of a name's table in the project file. A class with methods gets one more for each.
func entry(f Function) []string {
	if !isObject(f.Description) {
		return table("function", f.Description, nil)
	}
	lines := table("object", f.Description, nil)
	for _, method := range f.Methods {
		for _, line := range table("object.method", method, f.Methods) {
			if len(ungenerated(method)) > 0 {
				line = "## " + line
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// isObject reports whether a name is a class with a method that can be called.
func isObject(d side.Description) bool {
	return slices.ContainsFunc(d.Methods, func(method side.Description) bool { return len(ungenerated(method)) == 0 })
}

// ungenerated describes each required parameter for which there is no generator, as in "key (Callable)".
func ungenerated(d side.Description) (params []string) {
	for _, param := range d.Params {
		if of := asSchema(param.Schema); param.Required && of.has("unknown") && !of.has("nullable") {
			params = append(params, param.Name+" ("+of.text("unknown")+")")
		}
	}
	return params
}

// heading describes a function in a line that is safe in a comment.
func heading(f side.Description) string {
	switch {
	case f.Constant:
		return f.Name + ", which takes no arguments"
	case f.Signature == "":
		return f.Name + ", whose signature is not known"
	}
	text := []rune(f.Name + printable.Line(f.Signature))
	if len(text) > maxSignature {
		return string(text[:maxSignature]) + "..."
	}
	return string(text)
}

// table returns the lines of one table. For a method, class holds all the methods of its class.
func table(kind string, f side.Description, class []side.Description) []string {
	var args, kwargs, guessed, omitted []string
	for _, param := range passedParams(f.Params) {
		of := asSchema(param.Schema)
		if of.has("unknown") && !param.Required {
			omitted = append(omitted, param.Name)
			continue
		}
		if len(of) == 0 || of.withoutNull().has("guess") {
			guessed = append(guessed, param.Name)
		}
		s := paramSpec(param)
		if results := resultsFor(param, f.Name, class); len(results) > 0 {
			s = s.with("result_of = " + string(wire.Indent(results, 0)))
		}
		switch byName := param.Kind == "keyword" || len(omitted) > 0; {
		case byName && (param.Kind == "positional" || param.Kind == "varargs"):
			omitted = append(omitted, param.Name)
		case byName && param.Required:
			kwargs = append(kwargs, "kwargs."+tomlKey(param.Name)+" = "+s.with("required = true").String())
		case byName:
			kwargs = append(kwargs, "kwargs."+tomlKey(param.Name)+" = "+s.String())
		case param.Kind == "varargs":
			args = append(args, slices.Repeat([]string{s.with("optional = true").String()}, maxVarargs)...)
		case param.Required:
			args = append(args, s.String())
		default:
			args = append(args, s.with("optional = true").String())
		}
	}
	notes := slices.Concat(
		note("guessed from the name alone", guessed),
		note("left out, for want of a generator", omitted),
		note("needs a generator or an adapter", ungenerated(f)),
	)
	argsLine := "args = " + wrapped(args)
	if len(notes) > 0 {
		argsLine += "  # " + printable.Line(strings.Join(notes, "; "))
	}
	lines := append([]string{"[[" + kind + "]]  # " + heading(f), "name = " + quoted(f.Name), argsLine}, kwargs...)
	return strings.Split(strings.Join(lines, "\n"), "\n")
}

func note(what string, params []string) []string {
	if len(params) == 0 {
		return nil
	}
	return []string{what + ": " + strings.Join(params, ", ")}
}

// passedParams returns the parameters, with a keyword parameter in the place of **kwargs for each key that is known.
func passedParams(params []side.Param) (passed []side.Param) {
	for _, param := range params {
		if param.Kind != "varkw" {
			passed = append(passed, param)
			continue
		}
		of := asSchema(param.Schema)
		for _, key := range of.part("properties") {
			if !slices.ContainsFunc(params, func(other side.Param) bool { return other.Name == key.Key }) {
				required := slices.Contains(of.list("required"), wire.Value(key.Key))
				passed = append(passed, side.Param{Name: key.Key, Kind: "keyword", Required: required, Schema: key.Value})
			}
		}
	}
	return passed
}

// paramSpec chooses a parameter's generator. It is always valid, even if a constraint or a key is one that no spec takes.
func paramSpec(param side.Param) spec {
	of := asSchema(param.Schema)
	switch {
	case len(of) == 0:
		return guess(param.Name)
	case of.has("unknown") && of.has("nullable"):
		return null
	}
	s := specFor(param.Name, of)
	var decoded struct{ Args []any }
	if toml.Unmarshal([]byte("Args = ["+s.String()+"]"), &decoded) != nil {
		return anything
	}
	if _, err := (gen.Function{Args: decoded.Args}).Compile(); err != nil {
		return anything
	}
	return s
}

// tomlKey spells a keyword as a TOML key.
func tomlKey(name string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	if name == "" || strings.Trim(name, bare) != "" {
		return quoted(name)
	}
	return name
}

// Gaps says what the entry of a function or a class cannot generate, in a line for each call.
func (f Function) Gaps() (gaps []string) {
	if params := ungenerated(f.Description); len(params) > 0 {
		gaps = append(gaps, f.Name+" needs a generator or an adapter for "+strings.Join(params, ", "))
	}
	for _, method := range f.Methods {
		if params := ungenerated(method); len(params) > 0 {
			gaps = append(gaps, f.Name+"."+method.Name+" is left out, for want of a generator for "+strings.Join(params, ", "))
		}
	}
	return gaps
}
