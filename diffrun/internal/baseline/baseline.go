// Package baseline builds the port as it was at a git revision.
//
// The revision is unpacked into the user's cache folder, outside the work tree, and is built there once.
// Every path that leads into the repository is then turned towards that copy.
package baseline

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/diffrun/internal/process"
	"taidiff/diffrun/internal/project"
)

// Baseline is one revision of the port. It must be closed.
type Baseline struct {
	Revision, Commit string
	// Port is the port's settings at the revision, with paths that lead into the copy.
	Port project.Side

	entry *entry
	root  string // of the work tree
	dir   string // the project's folder in the copy
}

// Open unpacks a revision, unless it is cached. vars holds the run's placeholders.
func Open(ctx context.Context, p *project.Project, revision string, vars map[string]string) (*Baseline, error) {
	b := &Baseline{Revision: revision}
	var err error
	b.root, b.Commit, err = resolve(ctx, p.Dir, revision)
	if err != nil {
		return nil, err
	}
	// A build may depend on these, so each choice of them has its own copy.
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []string{p.Path, vars["bin"], vars["python"], vars["reference"]}))
	b.entry, err = openEntry(fmt.Sprintf("%s-%.4x", b.Commit, key))
	if err != nil {
		return nil, fmt.Errorf("cannot cache the baseline: %w; set XDG_CACHE_HOME to a folder that can be written", err)
	}
	if !b.entry.built() {
		err = errors.Join(os.RemoveAll(b.entry.tree), unpack(ctx, b.root, b.Commit, b.entry.tree), b.redirect())
	}
	if err == nil {
		err = b.readPort(p, vars["bin"])
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close lets other runs remove the copy from the cache.
func (b *Baseline) Close() error { return b.entry.close() }

// Build runs the revision's build, unless that has been done. expand fills in a command's placeholders.
func (b *Baseline) Build(ctx context.Context, expand func(templates []string) []string) error {
	if b.entry.built() {
		return b.entry.share()
	}
	if b.Port.Build != nil {
		if err := process.Run(ctx, expand(b.Port.Build), b.dir, nil); err != nil {
			const cure = "choose a revision that builds, or commit what its build needs"
			return fmt.Errorf("the baseline %s does not build; %s: %w", b.Revision, cure, err)
		}
	}
	for _, path := range slices.Concat([]string{b.Port.Module, b.Port.Adapter}, b.Port.Worker, b.Port.Command) {
		// A path that today's tree lacks too may be one that the program creates.
		if rel, inside := within(b.entry.tree, path); inside && !exists(path) && exists(filepath.Join(b.root, rel)) {
			const cure = "if it is built, commit a build = [...] under [port] that makes it; or choose a later revision"
			return fmt.Errorf("the baseline %s has no %s; %s", b.Revision, rel, cure)
		}
	}
	return b.entry.markBuilt()
}

// CheckSources returns an error if the baseline has loaded one of the port's files from the work tree.
// It would then have the port's new bugs, and hide them.
func (b *Baseline) CheckSources(base, port []string) error {
	for _, path := range base {
		if _, inside := within(b.root, path); inside && slices.Contains(port, path) {
			const cure = "import the port's modules from beside its own file, and not from an installed copy"
			return fmt.Errorf("the baseline %s loads %s from the work tree; %s", b.Revision, path, cure)
		}
	}
	return nil
}

// readPort sets Port from the revision's project file. If it has none, today's settings apply to the revision's files.
func (b *Baseline) readPort(p *project.Project, bin string) error {
	b.dir = b.moved(p.Dir)
	file := struct{ Port project.Side }{p.Port}
	data, err := cases.ReadText(filepath.Join(b.dir, filepath.Base(p.Path)))
	if err == nil {
		file.Port = project.Side{}
		err = toml.Unmarshal(data, &file)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the project file of the baseline %s cannot be read: %w; choose another revision", b.Revision, err)
	}
	port := file.Port
	if strings.Contains(strings.Join(port.Build, " "), "{bin}") && b.moved(bin) == bin {
		bin = filepath.Join(b.entry.tree, ".diffrun-bin") // The build must not replace today's program.
	}
	vars := map[string]string{"project": b.dir, "bin": b.moved(bin)}
	expand := func(template string) string { return b.moved(cases.Expand(b.movedWithin(template), vars)) }
	for _, path := range []*string{&port.Module, &port.Adapter} {
		*path = b.absolute(expand(*path))
	}
	for _, argv := range []*[]string{&port.Build, &port.Worker, &port.Command} {
		*argv = slices.Clone(*argv)
		for i, arg := range *argv {
			(*argv)[i] = expand(arg)
		}
		if len(*argv) > 0 && strings.Contains((*argv)[0], "/") {
			(*argv)[0] = b.absolute((*argv)[0])
			if port.Build == nil { // A build may make its own.
				(*argv)[0] = b.keptPython((*argv)[0])
			}
		}
	}
	env := map[string]string{}
	maps.Copy(env, p.Conversation.Env)
	maps.DeleteFunc(env, func(name, value string) bool { return expand(value) == value && name != "PYTHONPATH" })
	maps.Copy(env, port.Env)
	for name, value := range env {
		env[name] = expand(value)
	}
	port.Env = env
	port.Python = p.Port.Python
	b.Port = port
	if !b.runsCopy() {
		const cure = "name the port's program or module by a path in the repository, such as {project}/bin/port"
		return fmt.Errorf("the port of the baseline %s would be today's program; %s", b.Revision, cure)
	}
	return nil
}

// runsCopy reports whether the port's code comes from the copy: as its program, or as what an interpreter is given.
// If it did not, the port would be compared with itself, and nothing could fail.
func (b *Baseline) runsCopy() bool {
	argv := slices.Concat(b.Port.Worker, b.Port.Command)
	if len(argv) == 0 {
		return strings.HasPrefix(b.Port.Module, b.entry.tree)
	}
	if program, err := exec.LookPath(argv[0]); err == nil && !strings.HasPrefix(program, b.entry.tree) {
		if info, err := buildinfo.ReadFile(program); err == nil && info.Path != "cmd/go" {
			return false // A Go program is the port itself, and no interpreter.
		}
	}
	return strings.Contains(strings.Join(argv, " ")+b.Port.Env["PYTHONPATH"], b.entry.tree)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// absolute makes a path of the revision's project file absolute.
func (b *Baseline) absolute(path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "{") {
		return path
	}
	return filepath.Join(b.dir, path)
}

// moved returns the copy's path for one in the work tree. It leaves any other text as it is.
func (b *Baseline) moved(path string) string {
	if _, inCopy := within(b.entry.tree, path); inCopy {
		return path
	}
	if rel, inside := within(b.root, path); inside {
		return filepath.Join(b.entry.tree, rel)
	}
	return path
}

func within(root, path string) (rel string, inside bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	rel, err := filepath.Rel(root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}
