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

	"taidiff/diffrun/internal/process"
)

const (
	// MaxReplyBytes is the longest line that a worker may send.
	MaxReplyBytes = 64 << 20
	// stderrBytes is how much of the end of stderr is kept.
	stderrBytes = 4 << 10
	// exitGrace is how long a process may take to end by itself.
	exitGrace = 500 * time.Millisecond
)

var errLineTooLong = fmt.Errorf("sent a line longer than the limit of %d MiB", MaxReplyBytes>>20)

// A connection is one process of a worker, with the pipes to it.
type connection struct {
	group  *process.Group
	stdin  *os.File
	stdout *deadlineReader
	lines  *bufio.Reader // reads stdout
	stderr *process.Output
	kill   context.CancelFunc
	killed chan struct{} // closed once the group has been killed
}

// connect starts a process, which is killed when ctx ends.
func connect(ctx context.Context, spec Spec) (*connection, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = spec.Env
	group, pipes, err := process.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	stdout := &deadlineReader{file: pipes.Stdout}
	c := &connection{
		group:  group,
		stdin:  pipes.Stdin,
		stdout: stdout,
		lines:  bufio.NewReaderSize(stdout, pipeBytes),
		stderr: process.CollectEnd(pipes.Stderr, stderrBytes),
		kill:   kill,
		killed: make(chan struct{}),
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

// takeStderr returns the end of what the process has written to stderr since the last call.
func (c *connection) takeStderr() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(c.stderr.Take()), "\uFFFD"))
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
	return c.group.State().String()
}

// A deadlineReader sets a line's deadline only if the line needs a read. Most lines are buffered already, and so
// cost no timer.
type deadlineReader struct {
	file      *os.File
	nextLimit time.Duration // if not 0, the next read sets a deadline this far ahead
}

func (r *deadlineReader) Read(b []byte) (int, error) {
	if r.nextLimit > 0 {
		_ = r.file.SetReadDeadline(time.Now().Add(r.nextLimit)) // It fails only on a closed pipe, as the read then does.
		r.nextLimit = 0
	}
	return r.file.Read(b)
}
