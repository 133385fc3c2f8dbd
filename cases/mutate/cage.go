package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// runLimit ends a run that a mutant has made endless, which counts as noticing it.
const runLimit = 15 * time.Minute

var errNoCompile = errors.New("does not compile")

// cage builds mutants beside the checkout, and runs them where they can do no harm.
type cage struct {
	dir    string
	bwrap  string
	python string
	flags  []string
}

func newCage(ctx context.Context, dir, python string, flags []string) (*cage, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err == nil {
		bwrap, err = filepath.EvalSymlinks(bwrap)
	}
	if err != nil {
		return nil, errors.New("a mutant can delete or signal the wrong thing, so it runs only in bubblewrap: apt-get install bubblewrap")
	}
	exe, err := exec.CommandContext(ctx, python, "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", python, err)
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", dir+"/", "./diffrun").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return &cage{dir, bwrap, strings.TrimSpace(string(exe)), flags}, os.CopyFS(filepath.Join(dir, "seeds"), os.DirFS("testdata/seeds"))
}

// build makes the port's worker with one file replaced, or as it is if m is nil.
func (c *cage) build(ctx context.Context, m *mutant) error {
	replace := map[string]string{}
	if m != nil {
		replace[m.file] = filepath.Join(c.dir, "mutant.go")
		if err := os.WriteFile(replace[m.file], m.source(), 0o644); err != nil {
			return err
		}
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // Strings always marshal.
	path := filepath.Join(c.dir, "overlay.json")
	if err := os.WriteFile(path, overlay, 0o644); err != nil {
		return err
	}
	out, err := exec.CommandContext(ctx, "go", "build", "-overlay", path, "-ldflags=-s", "-o", c.dir+"/", "./port/cmd/tai-worker").CombinedOutput()
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", errNoCompile, out)
	}
	return ctx.Err()
}

// run compares the built worker with the stand-in, and returns what noticed a difference, or "".
// All that the run writes, its findings too, goes to memory and ends with it.
func (c *cage) run(ctx context.Context) (string, error) {
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	args := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--tmpfs", "/run", "--size", fmt.Sprint(2 << 30), "--tmpfs", "/tmp", "--ro-bind", c.dir, "/run/mutant", "--chdir", "/tmp",
		"--ro-bind", filepath.Join(c.dir, "overlay.json"), c.bwrap, // It cannot start in here. Hidden, its scripts are not run.
		"--clearenv", "--setenv", "PATH", os.Getenv("PATH"), "--setenv", "TMPDIR", "/tmp", "--",
		"sh", "-c", `cp -R /run/mutant/seeds seeds && exec /run/mutant/diffrun run --fail-fast --no-shrink --seeds seeds "$@"`, "sh", "--python", c.python,
	}
	out, err := exec.CommandContext(limited, c.bwrap, append(args, c.flags...)...).CombinedOutput()
	switch {
	case err == nil || ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "the run did not end", nil
	}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, "MISMATCH") || strings.HasPrefix(line, "UNSTABLE") || strings.Contains(line, "the port's worker cannot start") {
			return strings.TrimSpace(line), nil
		}
	}
	return "", fmt.Errorf("the run could not do its job: %w\n%s", err, out)
}
