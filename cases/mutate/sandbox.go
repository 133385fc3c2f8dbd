package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// runLimit ends a run that a mutant has made endless, which counts as catching it.
	runLimit = 15 * time.Minute
	// memoryLimit bounds each process's memory, and the size of all files that a run writes.
	memoryLimit = 4 << 30

	// Inside the sandbox, these are the folder of the runner and the worker, and the folder that the survey fills.
	sandboxBinDir    = "/run/mutant"
	sandboxSurveyDir = "/run/survey"
)

var errNoCompile = errors.New("does not compile")

// sandbox builds mutated workers in a temporary folder, and runs them under bubblewrap, where they can do no harm.
type sandbox struct {
	dir    string
	bwrap  string
	python string
	flags  []string // extra flags for diffrun run
}

func newSandbox(ctx context.Context, dir, python string, flags []string) (*sandbox, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err == nil {
		bwrap, err = filepath.EvalSymlinks(bwrap)
	}
	if err != nil {
		return nil, errors.New("a mutant can delete or signal the wrong thing, " +
			"so it runs only in bubblewrap: apt-get install bubblewrap")
	}
	exe, err := exec.CommandContext(ctx, python, "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", python, err)
	}
	if err := goBuild(ctx, ".", dir, nil, "./diffrun"); err != nil {
		return nil, err
	}
	box := &sandbox{dir: dir, bwrap: bwrap, python: strings.TrimSpace(string(exe)), flags: flags}
	// Mutants are built from a copy, so that an edit of the checkout meanwhile cannot be taken for a caught bug.
	err = errors.Join(os.CopyFS(filepath.Join(box.sourceFolder(), "port"), os.DirFS("port")),
		os.CopyFS(filepath.Join(box.surveyFolder(), "seeds"), os.DirFS("testdata/seeds")))
	for _, name := range []string{"go.mod", "go.sum", "VERSION", "version.go"} {
		data, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(box.sourceFolder(), name), data, 0o644))
	}
	return box, err
}

func (box *sandbox) sourceFolder() string { return filepath.Join(box.dir, "source") }

func (box *sandbox) surveyFolder() string { return filepath.Join(box.dir, "survey") }

// build returns a new folder with the runner and the port's worker, which has m's bug unless m is nil.
func (box *sandbox) build(ctx context.Context, m *mutant, flags ...string) (string, error) {
	bin, err := os.MkdirTemp(box.dir, "")
	if err != nil {
		return "", err
	}
	if err := os.Link(filepath.Join(box.dir, "diffrun"), filepath.Join(bin, "diffrun")); err != nil {
		return "", err
	}
	return bin, goBuild(ctx, box.sourceFolder(), bin, m, append(flags, "./port/cmd/tai-worker")...)
}

// goBuild builds from the module in source into bin, with one file replaced unless m is nil.
func goBuild(ctx context.Context, source, bin string, m *mutant, args ...string) (err error) {
	replace := map[string]string{}
	overlay := filepath.Join(bin, "overlay.json")
	if m != nil {
		replace[m.file] = filepath.Join(bin, "replaced")
		err = os.WriteFile(replace[m.file], m.source(), 0o644)
	}
	text, _ := json.Marshal(map[string]any{"Replace": replace}) // Strings always marshal.
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o644)); err != nil {
		return err
	}
	args = append([]string{"build", "-overlay", overlay, "-ldflags=-s", "-o", bin + "/"}, args...)
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = source
	if out, err := cmd.CombinedOutput(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", errNoCompile, out)
	}
	return ctx.Err()
}

// diffrun runs the runner from a folder that build returned. mount is --bind if it may write to the survey's folder,
// else --ro-bind. Whatever else it writes goes to a file system in memory, which is gone when it ends.
func (box *sandbox) diffrun(ctx context.Context, bin, mount string, args ...string) ([]byte, error) {
	script := fmt.Sprintf(`ulimit -d %d && cp -R %s/seeds . && exec %s/diffrun "$@" --seeds seeds`,
		memoryLimit>>10, sandboxSurveyDir, sandboxBinDir)
	return exec.CommandContext(ctx, box.bwrap, slices.Concat([]string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--tmpfs", "/run", "--size", fmt.Sprint(memoryLimit), "--tmpfs", "/tmp", "--chdir", "/tmp",
		"--ro-bind", bin, sandboxBinDir, mount, box.surveyFolder(), sandboxSurveyDir,
		// bwrap cannot start inside itself. A plain file covers it, so that the scripts that need it are skipped.
		"--ro-bind", filepath.Join(bin, "overlay.json"), box.bwrap,
		"--clearenv", "--setenv", "PATH", os.Getenv("PATH"), "--setenv", "TMPDIR", "/tmp",
		"--", "sh", "-c", script, "sh",
	}, args, []string{"--python", box.python})...).CombinedOutput()
}

// compare runs some parts on a built worker and the stand-in, and returns the line of output that shows a
// difference, or "". A busy machine can cause a time-out or an unstable case by itself, so those must show twice.
func (box *sandbox) compare(ctx context.Context, bin string, parts []*part, jobs int) (string, error) {
	caughtBy, err := box.compareOnce(ctx, bin, parts, jobs)
	if caughtBy != "" && (!strings.HasPrefix(caughtBy, "MISMATCH") || strings.Contains(caughtBy, ", timeout: ")) {
		return box.compareOnce(ctx, bin, parts, jobs)
	}
	return caughtBy, err
}

func (box *sandbox) compareOnce(ctx context.Context, bin string, parts []*part, jobs int) (string, error) {
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	for _, args := range box.commands(parts) {
		out, err := box.diffrun(limited, bin, "--ro-bind", append(args, "--fail-fast", fmt.Sprint("--jobs=", jobs))...)
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case limited.Err() != nil:
			return "the run did not end", nil
		case err == nil:
			continue
		}
		for line := range strings.Lines(string(out)) {
			isFinding := strings.HasPrefix(line, "MISMATCH") || strings.HasPrefix(line, "UNSTABLE")
			if isFinding || strings.Contains(line, "the port's worker cannot start") {
				return strings.TrimSpace(line), nil
			}
		}
		return "", fmt.Errorf("the run could not do its job: %w\n%s", err, out)
	}
	return "", nil
}

// commands returns the runner's arguments for some parts: a run of the function suites, and a replay of the
// conversations. The command that holds the first part comes first, because that part is the likeliest to catch the bug.
func (box *sandbox) commands(parts []*part) [][]string {
	var suites, conversations []string
	for _, p := range parts {
		if p.function {
			suites = append(suites, "--only="+p.name)
		} else {
			conversations = append(conversations, p.name)
		}
	}
	var all [][]string
	if len(suites) > 0 {
		all = append(all, slices.Concat([]string{"run", "--no-shrink"}, box.flags, suites))
	}
	if len(conversations) > 0 {
		all = append(all, append([]string{"replay"}, conversations...))
	}
	if len(parts) > 0 && !parts[0].function {
		slices.Reverse(all)
	}
	return all
}
