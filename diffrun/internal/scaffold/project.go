package scaffold

import (
	"fmt"
	"path/filepath"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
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
		fmt.Fprintf(&b, "allow = %s\n", wire.Indent(side.Words(p.Allow), 0))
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
