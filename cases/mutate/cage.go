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
	// runLimit ends a run that a mutant has made endless, which counts as noticing it.
	runLimit = 15 * time.Minute
	// memoryLimit is for each process, and for all files together.
	memoryLimit = 4 << 30

	// Where the cage shows a worker beside the runner, and the folder that the survey fills.
	innerBin    = "/run/mutant"
	innerSurvey = "/run/survey"
)

var errNoCompile = errors.New("does not compile")

// cage builds workers beside the checkout, and runs them where they can do no harm.
type cage struct {
	dir    string
	bwrap  string
	python string
	flags  []string // of diffrun run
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
	if err := goBuild(ctx, ".", dir, nil, "./diffrun"); err != nil {
		return nil, err
	}
	c := &cage{dir, bwrap, strings.TrimSpace(string(exe)), flags}
	// Mutants are built from a copy, so that an edit of the checkout meanwhile cannot pass for a catch.
	err = errors.Join(os.CopyFS(filepath.Join(c.sourceFolder(), "port"), os.DirFS("port")),
		os.CopyFS(filepath.Join(c.surveyFolder(), "seeds"), os.DirFS("testdata/seeds")))
	for _, name := range []string{"go.mod", "go.sum", "VERSION", "version.go"} {
		data, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(c.sourceFolder(), name), data, 0o644))
	}
	return c, err
}

func (c *cage) sourceFolder() string { return filepath.Join(c.dir, "source") }

func (c *cage) surveyFolder() string { return filepath.Join(c.dir, "survey") }

// build returns a new folder with the runner and the port's worker, which has m's bug unless m is nil.
func (c *cage) build(ctx context.Context, m *mutant, flags ...string) (string, error) {
	bin, err := os.MkdirTemp(c.dir, "")
	if err != nil {
		return "", err
	}
	if err := os.Link(filepath.Join(c.dir, "diffrun"), filepath.Join(bin, "diffrun")); err != nil {
		return "", err
	}
	return bin, goBuild(ctx, c.sourceFolder(), bin, m, append(flags, "./port/cmd/tai-worker")...)
}

// goBuild builds from the module in source into bin, with one file replaced unless m is nil.
func goBuild(ctx context.Context, source, bin string, m *mutant, args ...string) (err error) {
	replace, overlay := map[string]string{}, filepath.Join(bin, "overlay.json")
	if m != nil {
		replace[m.file] = filepath.Join(bin, "replaced")
		err = os.WriteFile(replace[m.file], m.source(), 0o644)
	}
	text, _ := json.Marshal(map[string]any{"Replace": replace}) // Strings always marshal.
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o644)); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "go", append([]string{"build", "-overlay", overlay, "-ldflags=-s", "-o", bin + "/"}, args...)...)
	cmd.Dir = source
	if out, err := cmd.CombinedOutput(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", errNoCompile, out)
	}
	return ctx.Err()
}

// diffrun runs the runner in a built folder. mount is how it gets the survey's folder, --bind or --ro-bind. All else
// that it writes goes to memory, and ends with it.
func (c *cage) diffrun(ctx context.Context, bin, mount string, args ...string) ([]byte, error) {
	script := fmt.Sprintf(`ulimit -d %d && cp -R %s/seeds . && exec %s/diffrun "$@" --seeds seeds`, memoryLimit>>10, innerSurvey, innerBin)
	return exec.CommandContext(ctx, c.bwrap, slices.Concat([]string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--tmpfs", "/run", "--size", fmt.Sprint(memoryLimit), "--tmpfs", "/tmp", "--chdir", "/tmp",
		"--ro-bind", bin, innerBin, mount, c.surveyFolder(), innerSurvey,
		"--ro-bind", filepath.Join(bin, "overlay.json"), c.bwrap, // It cannot start in here. Hidden, its scripts are not run.
		"--clearenv", "--setenv", "PATH", os.Getenv("PATH"), "--setenv", "TMPDIR", "/tmp", "--", "sh", "-c", script, "sh",
	}, args, []string{"--python", c.python})...).CombinedOutput()
}

// compare runs some parts on a built worker and the stand-in, and returns what noticed a difference, or "".
// What a busy machine could cause by itself must be noticed twice.
func (c *cage) compare(ctx context.Context, bin string, parts []*part, jobs int) (string, error) {
	noticed, err := c.compareOnce(ctx, bin, parts, jobs)
	if noticed != "" && (!strings.HasPrefix(noticed, "MISMATCH") || strings.Contains(noticed, ", timeout: ")) {
		return c.compareOnce(ctx, bin, parts, jobs)
	}
	return noticed, err
}

func (c *cage) compareOnce(ctx context.Context, bin string, parts []*part, jobs int) (string, error) {
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	for _, args := range c.commands(parts) {
		out, err := c.diffrun(limited, bin, "--ro-bind", append(args, "--fail-fast", fmt.Sprint("--jobs=", jobs))...)
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case limited.Err() != nil:
			return "the run did not end", nil
		case err == nil:
			continue
		}
		for line := range strings.Lines(string(out)) {
			if strings.HasPrefix(line, "MISMATCH") || strings.HasPrefix(line, "UNSTABLE") || strings.Contains(line, "the port's worker cannot start") {
				return strings.TrimSpace(line), nil
			}
		}
		return "", fmt.Errorf("the run could not do its job: %w\n%s", err, out)
	}
	return "", nil
}

// commands gives the runner's arguments for some parts: one command for each kind, in the order of its first part.
func (c *cage) commands(parts []*part) [][]string {
	run, replay := append([]string{"run", "--no-shrink"}, c.flags...), []string{"replay"}
	var order []*[]string
	for _, p := range parts {
		command, arg := &replay, p.name
		if p.function {
			command, arg = &run, "--only="+p.name
		}
		if *command = append(*command, arg); !slices.Contains(order, command) {
			order = append(order, command)
		}
	}
	var all [][]string
	for _, command := range order {
		all = append(all, *command)
	}
	return all
}
