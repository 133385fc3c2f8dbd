package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// MaxReplyBytes is the longest line that a worker may send. A longer one is a flood.
	MaxReplyBytes = 64 << 20
	stderrBytes   = 4 << 10
	exitGrace     = 500 * time.Millisecond
)

var errFlood = fmt.Errorf("sent a line longer than the limit of %d MiB", MaxReplyBytes>>20)

// process is one life of a worker, in a process group of its own.
type process struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	lines         *bufio.Reader
	stderr        tail
	exited        chan struct{}
	unwatch       func() bool
	wait          time.Duration // the limit for the line being read, until a read has set its deadline
}

func start(ctx context.Context, spec Spec) (*process, error) {
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childOut.Close()

	p := &process{cmd: exec.Command(spec.Argv[0], spec.Argv[1:]...), stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	p.lines = bufio.NewReaderSize(p, pipeBytes)
	p.cmd.Dir, p.cmd.Env = spec.Dir, spec.Env
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.WaitDelay = exitGrace
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	p.unwatch = context.AfterFunc(ctx, p.kill)
	go func() {
		_ = p.cmd.Wait() // The status is read from ProcessState.
		close(p.exited)
		// A child of the dead worker may hold the pipe open, which would make a crash look like a hang.
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	}()
	return p, nil
}

// Read sets the deadline only when a line is not already buffered, which keeps the timer out of the hot path.
func (p *process) Read(b []byte) (int, error) {
	if p.wait > 0 {
		_ = p.stdout.SetReadDeadline(time.Now().Add(p.wait)) // It fails only on a closed pipe, as the read then does.
		p.wait = 0
	}
	return p.stdout.Read(b)
}

// readLine returns the next line, which is valid until the next call.
func (p *process) readLine(limit time.Duration) ([]byte, error) {
	p.wait = limit
	var long []byte
	for {
		part, err := p.lines.ReadSlice('\n')
		full := errors.Is(err, bufio.ErrBufferFull)
		if long == nil && !full {
			return part, err
		}
		if long = append(long, part...); len(long) > MaxReplyBytes {
			return nil, errFlood
		}
		if !full {
			return long, err
		}
	}
}

func (p *process) kill() {
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // It may have just ended.
	}
	p.stdout.Close()
}

// stop ends the process, after grace for it to leave by itself, and returns how it ended.
func (p *process) stop(grace time.Duration) string {
	p.unwatch()
	p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	p.kill()
	<-p.exited
	return p.cmd.ProcessState.String()
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, b[max(0, len(b)-stderrBytes):]...)
	t.data = t.data[max(0, len(t.data)-stderrBytes):]
	return len(b), nil
}

// take returns the text so far and forgets it.
func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := strings.TrimSpace(strings.ToValidUTF8(string(t.data), "\uFFFD"))
	t.data = nil
	return s
}
