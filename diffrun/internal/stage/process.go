package stage

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/process"
)

const (
	maxStdoutBytes = 16 << 20 // of one turn of a command
	maxStderrBytes = 16 << 10 // the end of stderr that is kept
	maxCutOffBytes = 16 << 10 // the start of stdout that is kept of a turn that was cut short
)

var errStdoutFlood = fmt.Errorf("%w: more than %d MiB on stdout", ErrFlood, maxStdoutBytes>>20)

// A turnProcess is a command that was started for one turn.
type turnProcess struct {
	group          *process.Group
	stdout, stderr *process.Output // on a terminal they are the same
	files          []*os.File      // closed once the process has ended
	typist         *typist         // nil on pipes
}

// startOnPipes starts cmd, and writes input to its stdin.
func startOnPipes(cmd *exec.Cmd, input string) (*turnProcess, error) {
	group, pipes, err := process.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.WriteString(pipes.Stdin, input) // A program need not read its input.
		pipes.Stdin.Close()
	}()
	return &turnProcess{
		group:  group,
		stdout: process.Collect(pipes.Stdout, maxStdoutBytes),
		stderr: process.CollectEnd(pipes.Stderr, maxStderrBytes),
		files:  []*os.File{pipes.Stdin},
	}, nil
}

// wait returns once the process has ended, its group is killed and its files are closed. The error says why the
// process was cut short.
func (p *turnProcess) wait(ctx context.Context, limit time.Duration) error {
	err := p.watch(ctx, limit)
	p.group.Kill()
	p.stdout.Close()
	p.stderr.Close()
	for _, file := range p.files {
		file.Close()
	}
	if err == nil && len(p.stdout.Bytes()) > maxStdoutBytes {
		return errStdoutFlood
	}
	return err
}

// watch returns nil when the process ends by itself, or an error as soon as it must be stopped.
func (p *turnProcess) watch(ctx context.Context, limit time.Duration) error {
	timer := p.group.Timer(limit)
	step := time.After(timer.Step())
	var tick <-chan time.Time
	if p.typist != nil {
		tick = time.Tick(pollInterval)
	}
	for {
		select {
		case <-p.group.Exited():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-step:
			if timer.Expired() {
				return fmt.Errorf("%w: still running after %v", ErrTimeout, limit)
			}
			step = time.After(timer.Step())
		case <-p.stdout.Overflow():
			return errStdoutFlood
		case <-tick:
			if err := p.typist.poll(p.stdout.Bytes(), p.group.Pid()); err != nil {
				return err
			}
		}
	}
}

// status returns the exit code, or the signal that ended the process.
func (p *turnProcess) status() wire.Value {
	state := p.group.State()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return wire.IntOf(state.ExitCode())
}
