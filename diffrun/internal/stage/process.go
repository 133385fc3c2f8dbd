package stage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"taidiff/cases/wire"
)

const (
	maxStdoutBytes = 16 << 20 // of one run of a command
	maxStderrBytes = 16 << 10 // the end of stderr that is kept
)

// A process is one run of a command, in a process group of its own.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr *output
	files          []*os.File   // closed once it has ended
	attend         func() error // if set, called every pollInterval while it runs
}

// pipe returns the two ends of a new pipe, which are closed with the process.
func (p *process) pipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err == nil {
		p.files = append(p.files, r, w)
	}
	return r, w, err
}

// usePipes connects the process to pipes, and feeds it its input.
func (p *process) usePipes(input string) error {
	inRead, inWrite, inErr := p.pipe()
	outRead, outWrite, outErr := p.pipe()
	errRead, errWrite, errErr := p.pipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return err
	}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = inRead, outWrite, errWrite
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.stdout, p.stderr = collect(outRead, false), collect(errRead, true)
	go func() {
		_, _ = io.WriteString(inWrite, input) // A program need not read its input.
		inWrite.Close()
	}()
	return nil
}

func (p *process) close() {
	for _, f := range p.files {
		f.Close()
	}
}

// wait returns once the started process has ended and its group is killed. The error says why it was cut short.
func (p *process) wait(ctx context.Context, limit time.Duration) error {
	exited := make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // The status is read from ProcessState.
		close(exited)
	}()
	err := p.watch(ctx, limit, exited)
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // The group may be empty by now,
	_ = p.cmd.Process.Kill()                              // or its leader may have left it.
	<-exited
	p.stdout.finish()
	if p.stderr != p.stdout {
		p.stderr.finish()
	}
	if err == nil && p.stdout.flooded() {
		err = errFlooded
	}
	return err
}

var errFlooded = fmt.Errorf("%w: more than %d MiB on stdout", ErrFlood, maxStdoutBytes>>20)

func (p *process) watch(ctx context.Context, limit time.Duration, exited <-chan struct{}) error {
	deadline := time.After(limit)
	var tick <-chan time.Time
	if p.attend != nil {
		tick = time.Tick(pollInterval)
	}
	for {
		select {
		case <-exited:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return fmt.Errorf("%w: still running after %v", ErrTimeout, limit)
		case <-p.stdout.full:
			return errFlooded
		case <-tick:
			if err := p.attend(); err != nil {
				return err
			}
		}
	}
}

// status is the exit code, or the signal that ended the process.
func (p *process) status() wire.Value {
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return wire.IntOf(p.cmd.ProcessState.ExitCode())
}

// An output collects what a process writes to a pipe or terminal. It never waits for the end of the file, which a
// child that left the process group could hold off for ever.
type output struct {
	file    *os.File
	tail    bool          // keep only the last maxStderrBytes, in place of stopping at maxStdoutBytes
	full    chan struct{} // closed when it has stopped at the limit
	stopped chan struct{}

	mu   sync.Mutex
	data []byte
}

func collect(file *os.File, tail bool) *output {
	o := &output{file: file, tail: tail, full: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(o.stopped)
		for buffer := make([]byte, 32<<10); !o.flooded(); {
			n, err := file.Read(buffer)
			if o.add(buffer[:n]); err != nil {
				return
			}
		}
		close(o.full)
	}()
	return o
}

func (o *output) add(b []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.data = append(o.data, b...); o.tail {
		o.data = lastBytes(o.data)
	}
}

func lastBytes(b []byte) []byte { return b[max(0, len(b)-maxStderrBytes):] }

func (o *output) bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data
}

func (o *output) flooded() bool { return len(o.bytes()) > maxStdoutBytes }

// finish stops the reader, then takes what is still buffered without blocking. Nothing that was written before
// the call is lost, however slow the machine.
func (o *output) finish() {
	raw, err := o.file.SyscallConn()
	if err != nil || o.file.SetReadDeadline(time.Now()) != nil {
		o.file.Close()
		return
	}
	<-o.stopped
	_ = raw.Control(func(fd uintptr) { // It fails only on a closed file.
		buffer := make([]byte, 32<<10)
		for total := 0; total <= maxStdoutBytes; {
			n, err := syscall.Read(int(fd), buffer)
			if errors.Is(err, syscall.EINTR) {
				continue
			}
			if n <= 0 {
				return
			}
			o.add(buffer[:n])
			total += n
		}
	})
}
