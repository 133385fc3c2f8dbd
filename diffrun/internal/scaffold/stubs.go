package scaffold

import (
	"fmt"
	"go/format"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/side"
)

const stubsHead = `// To port a function, replace its "return nil, ErrUnbound". Read its arguments with Arg and Opt, and return a result or
// an error from Raise. A Go function that you already have needs one line in the table: Bind(pkg.Clip, "text", "limit").
//
// You can import your own packages (see go.work), and taidiff/port/py for Python's strings, numbers and JSON.
// "go doc taidiff/port/py/worker" lists the types that you can read and return.

// functions maps each name in the project file to its Go code.
var functions = map[string]Function{
`

// stubs returns functions.go.
func stubs(functions []Function) ([]byte, error) {
	var table, bodies strings.Builder
	taken := goNames{}
	for _, f := range functions {
		name := taken.add(identifier("port_" + f.Name))
		fmt.Fprintf(&table, "%q: %s,\n", f.Name, name)
		if !isObject(f.Description) {
			bodies.WriteString("\n" + stub(name, f.Description))
		} else {
			bodies.WriteString("\n" + objectStubs(name, taken.add(name+"State"), f.Description))
		}
	}
	types := structDeclarations(functions)
	var imports strings.Builder
	for _, path := range []string{"time", "taidiff/port/py/worker"} {
		if regexp.MustCompile(`(?m)^\t.*\b` + filepath.Base(path) + `\.[A-Z]`).MatchString(types) {
			fmt.Fprintf(&imports, "import %q\n", path)
		}
	}
	return format.Source(fmt.Appendf(nil, "package main\n\n%s\n%s%s}\n%s%s", &imports, stubsHead, &table, &bodies, types))
}

// structDeclarations declares a struct for each class whose instances are arguments.
func structDeclarations(functions []Function) string {
	var b strings.Builder
	declared := map[string]bool{}
	for _, f := range functions {
		params := slices.Clone(f.Params)
		for _, method := range f.Methods {
			params = append(params, method.Params...)
		}
		for _, param := range params {
			for _, s := range paramSpec(param).structs {
				if !declared[s.name] {
					fmt.Fprintf(&b, "\n// %s holds the fields of the class %s.\ntype %[1]s struct {\n%[3]s}\n", s.name, s.class, s.fields)
				}
				declared[s.name] = true
			}
		}
	}
	return b.String()
}

// structFor returns the struct for a class, given its fields and the spec of each.
func structFor(class string, properties schema, specs []spec) goStruct {
	s := goStruct{name: exported(class), class: class}
	if regexp.MustCompile(`(?m)^(\t|func |const |var )` + s.name + `\b`).Match(workerMain) { // main.go declares it.
		s.name += "Fields"
	}
	taken := goNames{}
	for i, property := range properties {
		s.fields += fmt.Sprintf("\t%s %s `json:%q`\n", taken.add(exported(property.Key)), specs[i].goType, property.Key)
	}
	return s
}

// exported turns a Python name into a Go one that begins with a capital.
func exported(name string) string {
	var out strings.Builder
	for _, word := range strings.FieldsFunc(name, isSeparator) {
		first, size := utf8.DecodeRuneInString(word)
		out.WriteString(string(unicode.ToUpper(first)) + word[size:])
	}
	if !token.IsExported(out.String()) {
		return "X" + out.String()
	}
	return out.String()
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// goNames holds the names that are declared in one scope.
type goNames map[string]bool

// add declares a name, which it lengthens until it is new.
func (taken goNames) add(name string) string {
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}

// stub returns a Go function that is still to be filled in. The name may begin with a receiver.
func stub(name string, f side.Description) string {
	const template = "// %s\nfunc %s(c *Call) (any, error) {\n%s\treturn nil, ErrUnbound\n}\n"
	return fmt.Sprintf(template, heading(f), name, readArguments(f))
}

// objectTemplate takes the class's name, the Go type, the heading, the constructor, its hints and its table.
const objectTemplate = `// %[2]s holds the state of one %[1]s.
type %[2]s struct{}

// %[3]s
func %[4]s(c *Call) (any, error) {
%[5]s	o := &%[2]s{}
	return Methods{
%[6]s	}, nil
}
`

// objectStubs returns a type for a class, a constructor that lists its methods, and a stub for each method.
func objectStubs(constructor, goType string, class side.Description) string {
	var table, methods strings.Builder
	taken := goNames{}
	for _, method := range class.Methods {
		name := identifier(method.Name)
		if !token.IsIdentifier(name) {
			name = identifier("method_" + method.Name)
		}
		name = taken.add(name)
		fmt.Fprintf(&table, "\t\t%q: o.%s,\n", method.Name, name)
		methods.WriteString("\n" + stub(fmt.Sprintf("(o *%s) %s", goType, name), method))
	}
	head := fmt.Sprintf(objectTemplate, class.Name, goType, heading(class), constructor, readArguments(class), &table)
	return head + methods.String()
}

// identifier turns a Python name into a Go one, in camel case.
func identifier(name string) string {
	var out strings.Builder
	for i, word := range strings.FieldsFunc(name, isSeparator) {
		runes := []rune(strings.ToLower(word))
		if i > 0 {
			runes[0] = unicode.ToUpper(runes[0])
		}
		out.WriteString(string(runes))
	}
	return out.String()
}

// readArguments returns, as comments, the lines that read a function's arguments.
func readArguments(f side.Description) string {
	var b strings.Builder
	for i, param := range f.Params {
		s := paramSpec(param)
		name := identifier(param.Name)
		if name == "c" || name == "o" || !token.IsIdentifier(name) {
			name = identifier("arg_" + param.Name)
		}
		position := strconv.Itoa(i)
		if param.Kind == "keyword" {
			position = "Keyword"
		}
		switch {
		case param.Kind == "varargs":
			fmt.Fprintf(&b, "\t// %s := c.Args[min(%d, len(c.Args)):]\n", name, i)
		case param.Kind == "varkw":
			fmt.Fprintf(&b, "\t// %s := c.Kwargs\n", name)
		case asSchema(param.Schema).has("unknown") && !param.Required: // It is never passed.
		case param.Required:
			fmt.Fprintf(&b, "\t// %s := Arg[%s](c, %s, %q)\n", name, s.goType, position, param.Name)
		default:
			fallback := goDefault(param, s)
			fmt.Fprintf(&b, "\t// %s := Opt[%s](c, %s, %q, %s)\n", name, s.goType, position, param.Name, fallback)
		}
	}
	return b.String()
}

// goDefault spells a parameter's default in Go. If it has no plain spelling, the result is a name that does not
// compile, so that the user must fill it in.
func goDefault(param side.Param, s spec) string {
	const unknown = "itsDefault"
	if !param.HasDefault {
		return unknown
	}
	isPointer := strings.HasPrefix(s.goType, "*")
	if param.Default == nil && (isPointer || s.goType == "any") {
		return "nil"
	}
	if isPointer {
		return unknown
	}
	switch v := param.Default.(type) {
	case string:
		return strconv.Quote(v)
	case bool, float64:
		return string(wire.Encode(v))
	case wire.Int:
		if s.goType != "any" { // In an any, a Go int would not be the *big.Int that a passed argument is.
			return string(v)
		}
	}
	return unknown
}
