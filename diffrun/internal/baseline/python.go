package baseline

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// importRoots prints the folders that an interpreter imports from, and those that its packages were installed from.
const importRoots = `
import importlib.metadata, json, sys, urllib.parse
print(*sys.path, sep="\n")
for package in importlib.metadata.distributions():
    url = urllib.parse.urlsplit(json.loads(package.read_text("direct_url.json") or "{}").get("url", ""))
    if url.scheme == "file":
        folder = urllib.parse.unquote(url.path)
        print(folder + "/src", folder, sep="\n")
`

// RedirectImports puts the copy ahead of whatever an interpreter has installed from the work tree, as with
// "pip install -e". Otherwise a Python port's baseline would import today's code, and have the port's new bugs.
func (b *Baseline) RedirectImports(ctx context.Context, python string) error {
	out, err := exec.CommandContext(ctx, python, "-I", "-c", importRoots).Output()
	if err != nil {
		return fmt.Errorf("cannot ask %s where the baseline %s would import from: %w", python, b.Revision, err)
	}
	folders := strings.Split(b.Port.Env["PYTHONPATH"], string(os.PathListSeparator))
	for folder := range strings.SplitSeq(string(out), "\n") {
		if moved := b.moved(folder); moved != folder && exists(moved) {
			folders = append(folders, moved)
		}
	}
	if folders = slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }); len(folders) > 0 {
		b.Port.Env["PYTHONPATH"] = strings.Join(folders, string(os.PathListSeparator))
	}
	return nil
}
