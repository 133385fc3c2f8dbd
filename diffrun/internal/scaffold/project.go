package scaffold

import (
	"fmt"
	"path/filepath"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

const (
	maxSignature = 300 // code points
	// maxVarargs is how many values a *args parameter gets at most.
	maxVarargs = 3
)

// preface begins the project file. Its lines have two "#" and a commented entry has one, so the file stays valid if
// the user removes one from every line.
const preface = `## Written by diffrun init. To compare a function, remove the "# " before the lines of its entry.
## It is then really called, with generated arguments: leave out any that deletes, sends or spends.
## Integers are bounded, as a function may loop or allocate by them. For all sizes, write "int".
`

// portTable takes the worker's folder and its program. The flag -mod overrides a GOFLAGS=-mod=mod in the environment,
// which Go refuses beside a go.work.
const portTable = `
[port]
build = ["go", "build", "-C", %s, "-buildvcs=false", "-mod=readonly", "-o", "bin/worker", "."]
worker = [%s, "--python-version", "{python_version}"]
`

// projectFile returns the text of the project file.
func (p Plan) projectFile() string {
	var b strings.Builder
	b.WriteString(preface)
	fmt.Fprintf(&b, "format = %d\n\n[reference]\nmodule = %s\n", project.Format, quoted(p.relative(p.Module)))
	if python := p.relative(p.Python); python != "" {
		if filepath.IsAbs(p.Python) && !strings.Contains(python, "/") {
			python = "./" + python
		}
		fmt.Fprintf(&b, "python = %s\n", quoted(python))
	}
	if len(p.Allow) > 0 {
		fmt.Fprintf(&b, "allow = %s\n", wire.Indent(words(p.Allow), 0))
	}
	folder := p.relative(p.Worker)
	fmt.Fprintf(&b, portTable, quoted(folder), quoted(filepath.Join(folder, "bin", "worker")))
	for _, f := range p.Functions {
		b.WriteString("\n")
		for _, line := range entry(f) {
			if !f.Chosen {
				b.WriteString("# ")
			}
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

// relative shortens a path that is near the project file, so that the two can be moved together.
func (p Plan) relative(path string) string {
	rel, err := filepath.Rel(filepath.Dir(p.File), path)
	if err != nil || strings.HasPrefix(rel, "../../../") {
		return path
	}
	return rel
}

// quoted returns a TOML string.
func quoted(s string) string { return string(wire.Encode(s)) }

func words(texts []string) (out wire.Array) {
	for _, text := range texts {
		out = append(out, text)
	}
	return out
}

// heading describes a function in a line that is safe in a comment.
func heading(f side.Description) string {
	switch {
	case f.Constant:
		return f.Name + ", a constant"
	case f.Signature == "":
		return f.Name + ", whose signature is not known"
	}
	text := []rune(f.Name + printable.Line(f.Signature))
	if len(text) > maxSignature {
		return string(text[:maxSignature]) + "..."
	}
	return string(text)
}

// entry returns the lines of a name's table in the project file. A class with methods gets one more for each.
func entry(f Function) []string {
	if len(f.Methods) == 0 {
		return table("function", f.Description)
	}
	lines := table("object", f.Description)
	for _, method := range f.Methods {
		lines = append(lines, table("object.method", method)...)
	}
	return lines
}

func table(kind string, f side.Description) []string {
	var args, kwargs, guessed []string
	for _, param := range f.Params {
		s, annotated := specOf(param.Name, param.Schema)
		switch {
		case param.Kind == "varkw":
			continue
		case param.Kind == "varargs":
			for range maxVarargs {
				args = append(args, s.with("optional"))
			}
		case param.Kind == "keyword" && param.Required:
			kwargs = append(kwargs, "kwargs."+tomlKey(param.Name)+" = "+s.with("required"))
		case param.Kind == "keyword":
			kwargs = append(kwargs, "kwargs."+tomlKey(param.Name)+" = "+s.String())
		case param.Required:
			args = append(args, s.String())
		default:
			args = append(args, s.with("optional"))
		}
		if !annotated {
			guessed = append(guessed, param.Name)
		}
	}
	argsLine := "args = [" + strings.Join(args, ", ") + "]"
	if len(guessed) > 0 {
		argsLine += "  # guessed from the name alone: " + strings.Join(guessed, ", ")
	}
	lines := []string{"[[" + kind + "]]  # " + heading(f), "name = " + quoted(f.Name), argsLine}
	return append(lines, kwargs...)
}

// tomlKey spells a Python identifier as a TOML key.
func tomlKey(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > 'z' }) {
		return quoted(name)
	}
	return name
}
