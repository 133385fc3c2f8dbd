package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"

	"taidiff/port/py"
)

var errReaderGone = errors.New("the reader of the output has gone")

// output is all that tai writes to its two streams.
type output struct {
	stop    context.CancelCauseFunc // ends the program's work
	failure atomic.Pointer[error]   // of stdout
}

// print writes a result to stdout. If that fails, so does the program in the end.
func (o *output) print(text string) {
	if err := o.write(os.Stdout, text); err != nil {
		o.failure.Store(new(fmt.Errorf("cannot write the output: %w", py.OSError(err))))
	}
}

// tell writes to stderr, and reports whether it could. The work does not depend on it.
func (o *output) tell(text string) bool { return o.write(os.Stderr, text) == nil }

func (o *output) write(stream *os.File, text string) error {
	if text == "" {
		return nil
	}
	_, err := stream.WriteString(text)
	if errors.Is(err, syscall.EPIPE) {
		o.stop(errReaderGone)
	}
	return err
}

// Write lets cobra print help.
func (o *output) Write(text []byte) (int, error) {
	o.print(string(text))
	return len(text), nil
}

// printFailure gives nil if all results were written.
func (o *output) printFailure() error {
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}
