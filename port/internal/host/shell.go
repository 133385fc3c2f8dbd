package host

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"taidiff/port/internal/ospath"
)

const shellProgram = "/bin/sh"

// ErrTimedOut says that a command was killed at its time limit.
var ErrTimedOut = errors.New("timed out")

// Shell runs commands in the workspace.
type Shell struct {
	workspace string
	env       []string
	typed     string
	grace     time.Duration
}

// NewShell gives commands the host's environment, less the model's key.
func NewShell(h *Host) (*Shell, error) {
	env := []string{} // nil would mean this process's own
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		if name != "OPENAI_API_KEY" {
			env = append(env, name+"="+h.Env[name])
		}
	}
	return &Shell{workspace: h.Workspace, env: env}, nil
}

// Typing gives a shell whose commands read this line, unless it is empty.
func (s *Shell) Typing(line string) *Shell {
	typing := *s
	typing.typed = line
	return &typing
}

// WithGrace gives a shell whose commands get SIGTERM, and this long to end, before they are killed.
func (s *Shell) WithGrace(grace time.Duration) *Shell {
	gentle := *s
	gentle.grace = grace
	return &gentle
}

func (s *Shell) kill(group int) {
	if s.grace > 0 {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		for end := time.Now().Add(s.grace); time.Now().Before(end) && syscall.Kill(-group, 0) == nil; {
			time.Sleep(10 * time.Millisecond)
		}
	}
	_ = syscall.Kill(-group, syscall.SIGKILL) // The group may be gone.
}

// Run gives the exit code once the command has ended and its streams are closed. When ctx ends, or after
// timeout in real time, it kills the whole process group. The two writers are used at the same time.
// env adds to its environment.
func (s *Shell) Run(
	ctx context.Context, command string, env map[string]string, timeout time.Duration, stdout, stderr io.Writer,
) (int, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrTimedOut)
	defer cancel()
	if _, err := os.Stat(s.workspace + "/."); err != nil {
		return 0, ospath.Error(err, s.workspace)
	}
	cmd := exec.Command(shellProgram, "-c", command)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.workspace, slices.Clone(s.env), &syscall.SysProcAttr{Setsid: true}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	if s.typed != "" {
		cmd.Stdin = strings.NewReader(s.typed + "\n")
	}
	outPipe, outErr := cmd.StdoutPipe()
	errPipe, errErr := cmd.StderrPipe()
	if err := errors.Join(outErr, errErr); err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, ospath.Error(err, shellProgram)
	}
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(killed)
		s.kill(cmd.Process.Pid)
		// A process that left the group could hold these open for ever.
		outPipe.Close()
		errPipe.Close()
	})
	var copies sync.WaitGroup
	copies.Go(func() { _, _ = io.Copy(stdout, outPipe) })
	copies.Go(func() { _, _ = io.Copy(stderr, errPipe) })
	copies.Wait()
	err := cmd.Wait()
	if !spare() {
		<-killed
		return 0, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
