package baseline

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// importRoots prints the folders that an interpreter imports from, and those that its packages were installed from.
const importRoots = `
import importlib.metadata, json, pathlib, sys, urllib.parse
print(*sys.path, sep="\n")
for package in importlib.metadata.distributions():
    url = urllib.parse.urlsplit(json.loads(package.read_text("direct_url.json") or "{}").get("url", ""))
    if url.scheme == "file":
        source = pathlib.Path(urllib.parse.unquote(url.path))
        names = {path.parts[0] for path in package.files or []} - {"..", "__pycache__"}
        for name in (package.read_text("top_level.txt") or "").split():
            names |= {name, name + ".py"}
        for folder in [source, *sorted(source.glob("*/"))]:
            if any((folder / name).exists() for name in names):
                print(folder)
`

var (
	interpreter = regexp.MustCompile(`^(python[0-9.]*t?|\{python\})$`)
	// ignoresEnvironment matches a command, one argument a line, in which Python itself gets -I or -E.
	ignoresEnvironment = regexp.MustCompile(`^.*\n(-.*\n)*-[A-Za-z]*[IE][A-Za-z]*\n`)
)

// RedirectImports puts the copy ahead of whatever an interpreter has installed from the work tree, as with
// "pip install -e". Otherwise a Python port's baseline would import today's code, and have the port's new bugs.
func (b *Baseline) RedirectImports(ctx context.Context, python string) error {
	out, err := exec.CommandContext(ctx, python, "-I", "-c", importRoots).Output()
	if err != nil {
		return fmt.Errorf("cannot ask %s where the baseline %s would import from: %w", python, b.Revision, err)
	}
	var folders []string
	for folder := range strings.SplitSeq(string(out), "\n") {
		if moved := b.moved(folder); moved != folder && exists(moved) {
			folders = append(folders, moved)
		}
	}
	if folders == nil {
		return nil
	}
	if ignoresEnvironment.MatchString(strings.Join(slices.Concat(b.Port.Worker, b.Port.Command), "\n") + "\n") {
		const cure = "commit a command without -I and -E, so that PYTHONPATH can lead to the old code"
		return fmt.Errorf("the baseline %s would import what is installed from the work tree; %s", b.Revision, cure)
	}
	folders = append(filepath.SplitList(b.Port.Env["PYTHONPATH"]), folders...)
	b.Port.Env["PYTHONPATH"] = strings.Join(folders, string(os.PathListSeparator))
	return nil
}

// keptPython returns the work tree's interpreter in place of one that the copy lacks, as in an ignored .venv.
// It returns any other program as it is.
func (b *Baseline) keptPython(program string) string {
	rel, err := filepath.Rel(b.entry.tree, program)
	if err != nil || !filepath.IsLocal(rel) || exists(program) || !IsPython(program) {
		return program
	}
	return filepath.Join(b.root, rel)
}

// IsPython reports whether a program's name is that of a Python interpreter.
func IsPython(program string) bool { return interpreter.MatchString(filepath.Base(program)) }
