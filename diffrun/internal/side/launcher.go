package side

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/baseline"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/process"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/scratch"
	"taidiff/diffrun/internal/stage"
)

// sourceLimit is the time for work that reads a side's whole source, whatever the limit for a case.
const sourceLimit = time.Minute

// Options is what the command line says about the sides.
type Options struct {
	project.Choice
	// Python is the interpreter in place of the project's.
	Python string
	// Cover makes the reference record the lines that it reaches.
	Cover bool
	// Baseline is a git revision whose port is built too, or "".
	Baseline string
	// NoPort leaves the port unbuilt and unstarted.
	NoPort bool
}

// Launcher holds a project, its scratch folder and the processes of its sides.
type Launcher struct {
	Project *project.Project

	options Options
	folder  *scratch.Folder
	scratch string               // the folder's path
	vars    map[string]string    // the values of the project file's placeholders
	pythons compare.Both[string] // the interpreter of each side that needs one
	pairs   []*Pair              // of the jobs
	tracing []*Pair              // of the tracers
	others  []*Pair

	baseline  *baseline.Baseline
	recording Recording
}

// Open reads the project, and starts no process. The caller must Close the launcher.
func Open(o Options) (*Launcher, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	l := &Launcher{options: o, folder: folder, scratch: folder.Path}
	l.Project, err = project.Open(o.Choice, folder.Path)
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Scratch returns the run's scratch folder, in which oracle/ holds the Python sources.
func (l *Launcher) Scratch() string { return l.scratch }

// Close ends every process of the sides, and removes the scratch folder.
func (l *Launcher) Close() error {
	var err error
	for _, pair := range slices.Concat(l.pairs, l.tracing, l.others) {
		err = errors.Join(err, pair.close())
	}
	if l.baseline != nil {
		err = errors.Join(err, l.baseline.Close())
	}
	return errors.Join(err, l.folder.Close())
}

// Prepare finds Python, builds both sides, and exports a foreign reference's data for the port.
// It must be called before any side is used. A second call does nothing.
func (l *Launcher) Prepare(ctx context.Context) error {
	if l.vars != nil {
		return nil
	}
	p := l.Project
	l.vars = map[string]string{"project": p.Dir, "bin": project.BinDir(), "reference": p.Reference.Module, "data": p.Data}
	if err := l.findPythons(ctx); err != nil {
		return err
	}
	for _, role := range compare.Roles {
		build := p.Side(role).Build
		if build == nil || !l.runs(role) {
			continue
		}
		if err := process.Run(ctx, l.argv(build), p.Dir, nil); err != nil {
			return fmt.Errorf("the build of the %s failed: %w", role.Noun(), err)
		}
	}
	if err := l.prepareBaseline(ctx); err != nil {
		return err
	}
	if p.Data == "" || !l.runs(compare.Ref) {
		return nil
	}
	if err := l.exportData(ctx); err != nil {
		return fmt.Errorf("cannot export the data of %s: %w", p.Reference.Module, err)
	}
	return nil
}

// runs reports whether a role's side is built and started.
func (l *Launcher) runs(role compare.Role) bool {
	if role == compare.Ref {
		return l.recording == nil
	}
	return !l.options.NoPort
}

// findPythons chooses each side's interpreter. The first one found is the value of {python}.
func (l *Launcher) findPythons(ctx context.Context) error {
	found := map[string]string{}
	if l.recording != nil {
		l.vars["python_version"] = l.recording.Identity().Python
	}
	for _, role := range compare.Roles {
		config := l.Project.Side(role)
		if role == compare.Ref && !l.runs(role) || !l.needsPython(config) {
			continue
		}
		name := cmp.Or(l.program(config.Python), l.vars["python"], "python3")
		if l.options.Python != "" && (role == compare.Ref || config.Python == "") {
			name = l.options.Python
		}
		if found[name] == "" {
			path, version, err := findPython(ctx, name)
			if err != nil {
				return err
			}
			found[name], found[path] = path, path
			if l.vars["python"] == "" {
				l.vars["python"] = path
				l.vars["python_version"] = cmp.Or(l.vars["python_version"], version)
			}
		}
		*l.pythons.Of(role) = found[name]
	}
	return nil
}

func (l *Launcher) needsPython(config project.Side) bool {
	templates := slices.Concat(config.Build, config.Worker, config.Command, slices.Collect(maps.Values(config.Env)))
	text := strings.Join(templates, " ")
	lacksVersion := strings.Contains(text, "{python_version}") && (l.recording == nil || l.vars["python_version"] == "")
	return config.BuiltIn() || strings.Contains(text, "{python}") || lacksVersion
}

// findPython returns an interpreter's real path, because a version manager's shim is slow and reads the real HOME.
func findPython(ctx context.Context, name string) (path, version string, err error) {
	const script = "import sys; print(sys.executable); print('%d.%d.%d' % sys.version_info[:3])"
	out, err := exec.CommandContext(ctx, name, "-I", "-S", "-c", script).Output()
	path, version, found := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err == nil && (!found || !strings.HasPrefix(version, "3.")) {
		err = errors.New("it is not Python 3")
	}
	if err != nil {
		const cure = "install Python 3.11 or newer, or name one with --python (make: PYTHON=)"
		return "", "", fmt.Errorf("cannot run Python as %q: %w; %s", name, err, cure)
	}
	return path, version, nil
}

func (l *Launcher) exportData(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sourceLimit)
	defer cancel()
	p := l.Project
	dir := filepath.Join(l.scratch, "export")
	env, err := stage.Environment(dir)
	if err := errors.Join(err, os.RemoveAll(p.Data), os.MkdirAll(p.Data, 0o755)); err != nil {
		return err
	}
	argv := l.argv(p.Reference.Export)
	for _, word := range p.Reference.Allow {
		argv = append(argv, "--allow", word)
	}
	return process.Run(ctx, argv, dir, l.environ(env, p.Reference.Env))
}

// program expands a program's name. It makes a path absolute, and leaves a name on PATH as it is.
func (l *Launcher) program(template string) string {
	name := cases.Expand(template, l.vars)
	if strings.Contains(name, "/") && !strings.HasPrefix(name, "{") {
		return l.Project.Resolve(name)
	}
	return name
}

func (l *Launcher) argv(templates []string) []string {
	argv := []string{l.program(templates[0])}
	for _, arg := range templates[1:] {
		argv = append(argv, cases.Expand(arg, l.vars))
	}
	return argv
}

func (l *Launcher) environ(base, templates map[string]string) []string {
	var env []string
	for name, value := range base {
		env = append(env, name+"="+value)
	}
	for name, value := range templates { // Of two entries with one name, os/exec takes the later.
		env = append(env, name+"="+cases.Expand(value, l.vars))
	}
	return env
}

// identifyProgram returns all that is known of a program without asking it: its command line, and the files on that.
func (l *Launcher) identifyProgram(templates []string) Identity {
	argv := l.argv(templates)
	id := Identity{Name: strings.Join(argv, " ")}
	for _, arg := range argv {
		if filepath.IsAbs(arg) && arg != l.vars["python"] {
			id.Programs = append(id.Programs, arg)
		}
	}
	return id
}
