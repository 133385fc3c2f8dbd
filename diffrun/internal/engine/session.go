// Package engine runs a project's cases through both sides.
//
//	saved cases, examples, scripts, gen(seed) -> both sides -> compare -> group -> shrink -> save, report
//
// A Session holds the project and the scratch folder (session.go). It plans suites (plan.go) and hands their cases
// to parallel rigs, each with its own workers and stage (run.go, rig.go). Each case is judged (judge.go) and counted
// (tally.go). When all have run, the mismatches are examined and become findings (examine.go, findings.go).
package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/scratch"
	"taidiff/diffrun/internal/stage"
)

const exportLimit = time.Minute

// Options is what the command line chooses.
type Options struct {
	project.Choice
	Python string
	// Seed to LastSeed are run in turn. With Time, seeds after the first are run only until it has passed.
	Seed, LastSeed uint64
	Time           time.Duration
	Cases          int      // generated in each suite; negative for the project's own numbers
	Only           []string // globs of suite names; none selects all
	// SpareJobs run only conversations, beside the Jobs, to use the time that those spend waiting.
	Jobs, SpareJobs int
	// Shard counts from 0, and Shards is 1 for a whole run.
	Shard, Shards                    int
	FailFast, Keep, Strict, NoShrink bool
	// Cover records which lines of the reference are reached, outside the files that match CoverOmit.
	Cover     bool
	CoverOmit []string
	MinCover  float64
	// Command is the command line that replays a case, without the case.
	Command []string
}

// Session is a project that is ready to be run.
type Session struct {
	Options
	Project *project.Project

	scratch string
	rules   []finding.Rule
	vars    map[string]string
	pythons [2]string // the interpreter of each side that the built-in worker serves
	rigs    []*rig
}

// Open reads the project. The caller must Close the session.
func Open(o Options) (*Session, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	s := &Session{Options: o, scratch: dir}
	if s.Project, err = project.Open(o.Choice, dir); err == nil {
		s.rules, err = finding.LoadRules(s.Project.Rules)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends every process of the session, and removes its scratch folder.
func (s *Session) Close() error {
	var err error
	for _, r := range s.rigs {
		err = errors.Join(err, r.close())
	}
	scratch.EndStrays(s.scratch)
	return errors.Join(err, stage.RemoveAll(s.scratch))
}

// Prepare finds Python, builds both sides, and exports a foreign reference's data for the port.
func (s *Session) Prepare(ctx context.Context) error {
	p := s.Project
	s.vars = map[string]string{"project": p.Dir, "bin": project.BinDir(), "reference": p.Reference.Module, "data": p.Data}
	var lastName string
	for _, side := range bothSides {
		config := s.side(side)
		templates := slices.Concat(config.Build, config.Worker, config.Command, slices.Collect(maps.Values(config.Env)))
		if !config.BuiltIn() && !strings.Contains(strings.Join(templates, " "), "{python") {
			continue
		}
		name := cmp.Or(s.program(config.Python), s.vars["python"], "python3")
		if s.Python != "" && (side == ref || config.Python == "") {
			name = s.Python
		}
		if name == lastName || name == s.pythons[ref] {
			s.pythons[side] = s.pythons[ref]
			continue
		}
		lastName = name
		exe, version, err := findPython(ctx, name)
		if err != nil {
			return err
		}
		if s.pythons[side] = exe; s.vars["python"] == "" {
			s.vars["python"], s.vars["python_version"] = exe, version
		}
	}
	for _, side := range bothSides {
		if build := s.side(side).Build; build != nil {
			if err := s.execute(ctx, build, p.Dir, nil); err != nil {
				return fmt.Errorf("the build of the %s failed: %w", side.long(), err)
			}
		}
	}
	if p.Data == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, exportLimit)
	defer cancel()
	dir := filepath.Join(s.scratch, "export")
	env, err := stage.Environment(dir)
	if err = errors.Join(err, os.RemoveAll(p.Data), os.MkdirAll(p.Data, 0o755)); err == nil {
		export := slices.Clone(p.Reference.Export)
		for _, word := range p.Reference.Allow {
			export = append(export, "--allow", word)
		}
		err = s.execute(ctx, export, dir, s.environ(env, p.Reference.Env))
	}
	if err != nil {
		return fmt.Errorf("cannot export the data of %s: %w", p.Reference.Module, err)
	}
	return nil
}

// findPython resolves an interpreter once, because a version manager's shim is slow and reads the real HOME.
func findPython(ctx context.Context, name string) (exe, version string, err error) {
	out, err := exec.CommandContext(ctx, name, "-I", "-S", "-c", "import sys; print(sys.executable); print('%d.%d.%d' % sys.version_info[:3])").Output()
	exe, version, found := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err == nil && (!found || !strings.HasPrefix(version, "3.")) {
		err = errors.New("it is not Python 3")
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot run Python as %q: %w; install Python 3.11 or newer, or name one with --python (make: PYTHON=)", name, err)
	}
	return exe, version, nil
}

// program expands a program's name, and makes it absolute if it is a path and not a name on PATH.
func (s *Session) program(name string) string {
	if name = cases.Expand(name, s.vars); strings.Contains(name, "/") && !strings.HasPrefix(name, "{") {
		return s.Project.Resolve(name)
	}
	return name
}

func (s *Session) argv(templates []string) []string {
	argv := []string{s.program(templates[0])}
	for _, arg := range templates[1:] {
		argv = append(argv, cases.Expand(arg, s.vars))
	}
	return argv
}

func (s *Session) environ(base, extra map[string]string) []string {
	var env []string
	for name, value := range base {
		env = append(env, name+"="+value)
	}
	for name, value := range extra { // Of two entries with one name, os/exec takes the later.
		env = append(env, name+"="+cases.Expand(value, s.vars))
	}
	return env
}

// execute runs a helper program to its end. A nil env is the user's own.
func (s *Session) execute(ctx context.Context, templates []string, dir string, env []string) error {
	argv := s.argv(templates)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, bytes.TrimSpace(out[max(0, len(out)-8192):]))
	}
	return nil
}

// identify starts both sides, and fills in what the report says of them.
func (s *Session) identify(ctx context.Context, r *report.Report, conversation bool) error {
	p := s.Project
	r.Reference = report.Reference{Path: s.shownPath(p.Reference.Module), Standin: p.Reference.Standin}
	if program := slices.Concat(p.Reference.Worker, p.Reference.Command); program != nil {
		r.Reference.Path = strings.Join(s.argv(program), " ")
	} else if p.Reference.Module == "" {
		r.Reference.Path = "Python's own library"
	}
	var hellos [2]wire.Object
	for _, side := range bothSides {
		if s.side(side).Command != nil {
			continue
		}
		w, err := s.rig(0).worker(side, conversation, 0)
		if err == nil {
			hellos[side], err = w.Hello(ctx)
		}
		if err != nil {
			return err
		}
		if notice, ok := hellos[side].Get("notice").(string); ok {
			r.Notes = append(r.Notes, notice)
		}
	}
	r.Reference.Python, _ = hellos[ref].Get("python").(string)
	r.Reference.SQLite, _ = hellos[ref].Get("sqlite").(string)
	r.Port.SQLite, _ = hellos[port].Get("sqlite").(string)
	files, _ := hellos[ref].Get("files").(wire.Array)
	if !p.Reference.BuiltIn() { // Of a program, the files on its command line are all that is known.
		for _, arg := range s.argv(slices.Concat(p.Reference.Worker, p.Reference.Command)) {
			if filepath.IsAbs(arg) && arg != s.vars["python"] {
				files = append(files, arg)
			}
		}
	}
	sum := sha256.New()
	for _, file := range files {
		path, _ := file.(string)
		if data, err := os.ReadFile(path); err == nil {
			sum.Write(data)
			r.Reference.SHA256 = fmt.Sprintf("%x", sum.Sum(nil))
		}
	}
	s.noteCopies(r)
	return nil
}

// noteCopies says what a run against a user's own file does not show.
func (s *Session) noteCopies(r *report.Report) {
	if !s.Project.Foreign {
		return
	}
	r.Notes = append(r.Notes, "the bundled port was written to the stand-in, not to this file: the findings are its work list")
	entries, _ := os.ReadDir(s.Project.Data) // With no export there is no folder, and nothing was copied.
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())); matchesAny(s.Project.Reference.Copied, name) {
			r.Reference.Copied = append(r.Reference.Copied, name)
		}
	}
	if r.Reference.Copied != nil {
		r.Notes = append(r.Notes, "copied from the reference into the port, so a match shows only that they are serialised alike: "+
			strings.Join(r.Reference.Copied, ", "))
	}
}

// shownPath returns a path as the user would type it. The embedded files keep their names in a checkout.
func (s *Session) shownPath(path string) string {
	here, _ := os.Getwd() // Without it, paths stay absolute.
	for _, base := range []string{s.scratch, here} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}
