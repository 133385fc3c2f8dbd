package scaffold

import (
	"fmt"
	"go/format"
	"go/token"
	"strconv"
	"strings"
	"unicode"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/engine"
)

const stubsHead = `package main

// To port a function, replace its "return nil, ErrUnbound". Read its arguments with Arg and Opt (call.go), and return
// a result (encode.go lists the types) or an error from Raise. To call a module of your own, add a require and a
// replace line for it to go.mod.

// functions maps each name in the project file to its Go code.
var functions = map[string]Function{
`

// stubs returns functions.go.
func stubs(functions []Function) ([]byte, error) {
	var table, bodies strings.Builder
	taken := map[string]bool{}
	for _, f := range functions {
		name := identifier("port_" + f.Name)
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		fmt.Fprintf(&table, "%q: %s,\n", f.Name, name)
		fmt.Fprintf(&bodies, "\n// %s\nfunc %s(c *Call) (any, error) {\n%sreturn nil, ErrUnbound\n}\n", heading(f), name, readArguments(f))
	}
	return format.Source([]byte(stubsHead + table.String() + "}\n" + bodies.String()))
}

// identifier turns a Python name into a Go one, in camel case.
func identifier(name string) string {
	var out strings.Builder
	for i, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(strings.ToLower(word))
		if i > 0 {
			runes[0] = unicode.ToUpper(runes[0])
		}
		out.WriteString(string(runes))
	}
	return out.String()
}

// readArguments returns, as comments, the lines that read a function's arguments.
func readArguments(f Function) string {
	var b strings.Builder
	for i, param := range f.Params {
		s, _ := specOf(param.Name, param.Schema)
		name, position := identifier(param.Name), strconv.Itoa(i)
		if name == "c" || !token.IsIdentifier(name) {
			name = identifier("arg_" + param.Name)
		}
		if param.Kind == "keyword" {
			position = "Keyword"
		}
		switch {
		case param.Kind == "varargs":
			fmt.Fprintf(&b, "// %s := c.Args[min(%d, len(c.Args)):]\n", name, i)
		case param.Kind == "varkw":
			fmt.Fprintf(&b, "// %s := c.Kwargs\n", name)
		case param.Required:
			fmt.Fprintf(&b, "// %s := Arg[%s](c, %s, %q)\n", name, s.goType, position, param.Name)
		default:
			fmt.Fprintf(&b, "// %s := Opt[%s](c, %s, %q, %s)\n", name, s.goType, position, param.Name, fallback(param, s))
		}
	}
	return b.String()
}

// fallback spells a parameter's default in Go. One that has no plain spelling is a name that does not compile.
func fallback(param engine.Param, s spec) string {
	nillable := s.goType == "any" || s.goType[0] == '*'
	if param.HasDefault && (param.Default == nil) == nillable {
		switch v := param.Default.(type) {
		case nil:
			return "nil"
		case string:
			return strconv.Quote(v)
		case bool, wire.Int, float64:
			return string(wire.Encode(v))
		}
	}
	return "itsDefault"
}
