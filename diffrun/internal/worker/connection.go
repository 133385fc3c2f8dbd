package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"taidiff/diffrun/internal/process"
)

const (
	// MaxReplyBytes is the longest line that a worker may send.
	MaxReplyBytes = 64 << 20
	// MaxPrintedBytes is how much of what one call prints is kept.
	MaxPrintedBytes = 16 << 20
	// stderrBytes is how much of the end of stderr is kept.
	stderrBytes = 4 << 10
	// exitGrace is how long a process may take to end by itself.
	exitGrace = 500 * time.Millisecond
)

var errLineTooLong = fmt.Errorf("sent a line longer than the limit of %d MiB", MaxReplyBytes>>20)

// A connection is one process of a worker, with the pipes to it.
type connection struct {
	group   *process.Group
	stdin   *os.File
	stdout  *timedReader
	lines   *bufio.Reader // reads stdout
	stderr  *process.Output
	printed *process.Output // nil unless the Spec offers it
	kill    context.CancelFunc
	killed  chan struct{} // closed once the group has been killed
}

// connect starts a process, which is killed when ctx ends.
func connect(ctx context.Context, spec Spec) (*connection, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = spec.Env
	var printed *process.Output
	if spec.OfferStdout {
		ours, theirs, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer theirs.Close()
		cmd.ExtraFiles = []*os.File{theirs}
		cmd.Env = append(cmd.Environ(), "DIFFRUN_STDOUT_FD=3")
		printed = process.CollectEnd(ours, MaxPrintedBytes)
	}
	group, pipes, err := process.StartPiped(cmd)
	if err != nil {
		if printed != nil {
			printed.Close()
		}
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	stdout := &timedReader{file: pipes.Stdout, group: group, reads: new(int)}
	c := &connection{
		group:   group,
		stdin:   pipes.Stdin,
		stdout:  stdout,
		lines:   bufio.NewReaderSize(stdout, pipeBytes),
		stderr:  process.CollectEnd(pipes.Stderr, stderrBytes),
		printed: printed,
		kill:    kill,
		killed:  make(chan struct{}),
	}
	go c.watch(ctx)
	return c, nil
}

// watch kills the group when ctx ends. It also does so when the leader ends, because a child that holds stdout open
// would make a crash look like a hang.
func (c *connection) watch(ctx context.Context) {
	select {
	case <-c.group.Exited():
	case <-ctx.Done():
	}
	c.group.Kill()
	close(c.killed)
	<-ctx.Done()
	c.stdout.file.Close() // This ends a read even if a process outside the group holds the pipe.
}

// readLine returns the next line, which is valid until the next call.
func (c *connection) readLine(limit time.Duration) ([]byte, error) {
	c.stdout.nextLimit = limit
	var long []byte
	for {
		part, err := c.lines.ReadSlice('\n')
		full := errors.Is(err, bufio.ErrBufferFull)
		if long == nil && !full {
			return part, err
		}
		long = append(long, part...)
		if len(long) > MaxReplyBytes {
			return nil, errLineTooLong
		}
		if !full {
			return long, err
		}
	}
}

// awaitFirstRead waits, for at most limit, until the process has read what was sent to it, has printed or has ended.
// If the system cannot tell whether it has read, only the other two end the wait.
func (c *connection) awaitFirstRead(limit time.Duration) bool {
	const countUnread = 0x541b // Linux's FIONREAD
	pipe, err := c.stdin.SyscallConn()
	if err != nil {
		return true
	}
	for range limit / time.Second {
		c.stdout.nextLimit = time.Second
		if _, err := c.lines.Peek(1); !errors.Is(err, os.ErrDeadlineExceeded) {
			return true
		}
		allRead := false
		_ = pipe.Control(func(fd uintptr) { // It fails only on a closed pipe.
			unread, err := unix.IoctlGetInt(int(fd), countUnread)
			allRead = err == nil && unread == 0
		})
		if allRead {
			return true
		}
	}
	return false
}

// takeStderr returns the end of what the process has written to stderr since the last call.
func (c *connection) takeStderr() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(c.stderr.Take()), "\uFFFD"))
}

func (c *connection) takePrinted() []byte {
	if c.printed == nil {
		return nil
	}
	return c.printed.Take()
}

// close gives the process the time grace to end by itself, then kills it. It returns how the process ended.
func (c *connection) close(grace time.Duration) string {
	c.stdin.Close()
	select {
	case <-c.group.Exited():
	case <-time.After(grace):
	}
	c.kill()
	<-c.killed
	c.stderr.Close()
	if c.printed != nil {
		c.printed.Close()
	}
	return c.group.State().String()
}

// A timedReader starts a line's time limit only if the line needs a read. Most lines are buffered already, and so
// cost no timer.
type timedReader struct {
	file      *os.File
	group     *process.Group
	timer     process.Timer
	reads     *int
	nextLimit time.Duration // if not 0, the next read starts this limit
}

func (r *timedReader) Read(b []byte) (int, error) {
	if r.nextLimit > 0 {
		r.timer = r.group.Timer(r.nextLimit)
		r.nextLimit = 0
		r.startStep()
	}
	*r.reads++
	for {
		n, err := r.file.Read(b)
		if !errors.Is(err, os.ErrDeadlineExceeded) || r.timer.Expired() {
			return n, err
		}
		r.startStep()
	}
}

func (r *timedReader) startStep() {
	_ = r.file.SetReadDeadline(time.Now().Add(r.timer.Step())) // It fails only on a closed pipe, as the read then does.
}
