package clis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/shlex"
)

const (
	defaultTimeout     = 1800
	defaultOutputBytes = 64 << 20
)

var (
	cliPort  = host.Port[*host.Shell]{Name: "cli", Wire: host.NewShell}
	errFlood = errors.New("too much output")
)

// Runners gives a runner for each program.
func Runners() map[string]agent.Runner {
	runners := map[string]agent.Runner{}
	for name := range programs {
		runners[name] = func(ctx context.Context, h *host.Host, _, prompt string) (string, error) {
			run, err := Prepare(h, Task{Program: name, Prompt: prompt})
			if err != nil {
				return "", err
			}
			out, err := run.Execute(ctx, "")
			if err == nil && out.Error != "" {
				return "", errors.New(out.Error)
			}
			return out.Text, err
		}
	}
	return runners
}

// Task is a prompt for one program. Model and Timeout, in seconds, are optional.
type Task struct {
	Program, Prompt, Model string
	Timeout                int
}

// Run is checked but not started, so that the user is asked only about one that can work.
type Run struct {
	task     Task
	host     *host.Host
	shell    *host.Shell
	command  []string // the program and its options
	maxBytes int
}

// Prepare checks a task and finds its program.
func Prepare(h *host.Host, task Task) (*Run, error) {
	if _, known := programs[task.Program]; !known { // a user's own schema may allow it
		return nil, fmt.Errorf("no runner is named %s", py.Repr(task.Program))
	}
	if py.Strip(task.Prompt) == "" {
		return nil, errors.New("the prompt is blank")
	}
	if err := CheckIdentifier("model", task.Model); err != nil {
		return nil, err
	}
	r := &Run{task: task, host: h}
	var err error
	if r.shell, err = cliPort.Of(h); err != nil {
		return nil, err
	}
	if r.command, err = commandFor(h, task); err != nil {
		return nil, err
	}
	if task.Timeout == 0 {
		if r.task.Timeout, err = h.Setting("TAI_CLI_TIMEOUT", defaultTimeout); err != nil {
			return nil, err
		}
	}
	r.maxBytes, err = h.Setting("TAI_CLI_BYTES", defaultOutputBytes)
	return r, err
}

// CheckIdentifier refuses a session or a model that could pass for an option. An empty one is none.
func CheckIdentifier(what, value string) error {
	if value == "" || identifier.MatchString(value) {
		return nil
	}
	return fmt.Errorf("a %s is up to 200 ASCII characters with no space, the first a letter or digit, not %s",
		what, py.Repr(value))
}

func commandFor(h *host.Host, task Task) ([]string, error) {
	variable := "TAI_" + strings.ToUpper(task.Program) + "_ARGS"
	extra, err := shlex.Split(h.Env[variable])
	if err != nil {
		return nil, fmt.Errorf("%s cannot be split into words: %w", variable, err)
	}
	path, err := find(h, task.Program)
	if task.Model != "" {
		extra = append(extra, "--model", task.Model)
	}
	return slices.Concat([]string{path}, strings.Fields(programs[task.Program].headless), extra), err
}

// find passes over a relative entry of PATH, which would let the workspace supply the program.
func find(h *host.Host, name string) (string, error) {
	for folder := range strings.SplitSeq(h.Env["PATH"], ":") {
		if !strings.HasPrefix(folder, "/") {
			continue
		}
		path := posixpath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed: no such program is on PATH", name)
}

// Execute runs the program, in a new session if that is empty. A failure of the program is in the output,
// beside the session that it may have begun.
func (r *Run) Execute(ctx context.Context, session string) (Output, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout, stderr := &capped{room: r.maxBytes, cancel: cancel}, &capped{room: r.maxBytes, cancel: cancel}
	code, err := r.wait(ctx, session, stdout, stderr)
	name := r.task.Program
	out := Parse(name, py.DecodeReplace(stdout.kept))
	switch {
	case errors.Is(context.Cause(ctx), errFlood):
		out.Error = fmt.Sprintf("%s printed more than %d bytes and was killed", name, r.maxBytes)
	case errors.Is(err, host.ErrTimedOut):
		out.Error = fmt.Sprintf("%s ran for %d s and was killed", name, r.task.Timeout)
	case err != nil:
		return Output{}, err
	case code != 0 || out.Error != "":
		if out.Error != "" {
			out.Error = ": " + out.Error
		}
		out.Error = fmt.Sprintf("%s failed with exit code %d%s", name, code, out.Error)
		if said := py.Strip(py.DecodeReplace(stderr.kept)); said != "" {
			out.Error += "\nstderr: " + said
		}
	}
	return out, nil
}

func (r *Run) wait(ctx context.Context, session string, stdout, stderr io.Writer) (int, error) {
	program, words := programs[r.task.Program], slices.Clone(r.command)
	if session != "" {
		words = append(words, program.resume, session)
	}
	line := "exec "
	for _, word := range append(words, strings.Fields(program.last)...) {
		line += shlex.Quote(word) + " "
	}
	if !program.promptFile {
		line += "<"
	}
	folder := posixpath.Join(r.host.Workspace, cmp.Or(r.host.Env["TMPDIR"], "/tmp"))
	file, err := os.CreateTemp(folder, "tai-prompt-")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = file.WriteString(text.WellFormed(r.task.Prompt))
		err = cmp.Or(err, file.Close())
	}
	if err != nil { // the file's own name is random, so the message names its folder
		return 0, fmt.Errorf("cannot write the prompt for %s: %w", r.task.Program, ospath.Error(err, folder))
	}
	return r.shell.Run(ctx, line+shlex.Quote(file.Name()), nil, time.Duration(r.task.Timeout)*time.Second, stdout, stderr)
}

// capped keeps the start of a stream, and ends the run once there is more.
type capped struct {
	kept   []byte
	room   int
	cancel context.CancelCauseFunc
}

func (c *capped) Write(piece []byte) (int, error) {
	taken := min(len(piece), c.room)
	c.kept, c.room = append(c.kept, piece[:taken]...), c.room-taken
	if taken < len(piece) {
		c.cancel(errFlood)
		return taken, errFlood
	}
	return taken, nil
}
