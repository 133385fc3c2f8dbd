// Package worker makes Go functions the port's side of a diffrun project. It speaks the worker protocol, so a program
// needs only a table:
//
//	func main() {
//		worker.Worker{Functions: map[string]worker.Function{
//			"clip": worker.Bind(mytext.Clip, "text", "limit"),
//		}}.Main()
//	}
//
// # Arguments
//
// An argument arrives as a value of package py: nil, bool, *big.Int, float64, string, []byte, []any or *py.Dict.
// A tuple is a []any too. What py has no form for is a [Set], a [Slice], or a [Dict] if some key is no str.
// [Arg], [Opt] and [Bind] convert an argument to the Go type that the function wants.
//
// # Results
//
// A result is any of those values, or an ordinary Go value:
//
//	any integer type     int
//	float32, float64     float, also when it is 1.0
//	string               str; a byte that is not UTF-8 becomes a surrogate, as with surrogateescape
//	[]byte               bytes
//	other slices, arrays list or tuple; a nil slice is empty
//	map[K]struct{}       set
//	other maps           dict, with its keys sorted; a nil map is empty
//	struct               dict or dataclass, with the fields that encoding/json would write, in that order
//	nil, a nil pointer   None; but a nil *py.Dict is empty, as everywhere in package py
//
// A type with a MarshalJSON or MarshalText method travels as what that method gives.
//
// # Errors
//
// A *py.Error, also a wrapped one, travels as that exception. Any other error has the type GoError. An argument that
// does not fit, or a result that cannot travel, has the type WorkerError, which diffrun never takes for a match.
// A slice that is returned beside an error holds the items that a Python generator gave before it raised.
// A panic ends the process, and diffrun reports a crash.
package worker

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"taidiff/port/py"
)

const (
	protocolVersion = "1"
	// pipeBytes is what a pipe usually holds.
	pipeBytes = 64 << 10
	// maxHold is how long replies are gathered into one write while further requests are waiting.
	maxHold = 10 * time.Millisecond
)

// Function answers one call.
type Function func(c *Call) (any, error)

// ErrUnbound says that a function is not ported yet. Its cases are counted as not run.
var ErrUnbound = errors.New("not ported yet")

// Worker says what a program serves.
type Worker struct {
	// Functions holds each function by its name in the project file.
	Functions map[string]Function
	// Versions goes into the reply to $hello, as in {"sqlite": "3.54.1"}. It may be nil.
	Versions map[string]string
	// StrictText refuses a result that holds a string with bytes that are not UTF-8. It suits a port that decodes
	// all text from outside with package py, in which such a byte is always a fault.
	StrictText bool

	reportsStdout bool
}

// Main serves on the standard input and output until the input ends. It exits with status 2 if it cannot.
//
// Main parses the command line with package flag, after adding --python-version, which it passes to py.SetVersion.
// While it serves, the input of the program and its children is empty. What they print is compared with what the
// reference prints, or goes to the standard error if diffrun did not start the program.
func (w Worker) Main() {
	if err := w.serveProcess(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(2)
	}
}

func (w Worker) serveProcess() error {
	version := flag.String("python-version", "3.11", "the CPython `version` to follow, as X.Y or X.Y.Z")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: requests come on standard input", flag.Arg(0))
	}
	if err := py.SetVersion(*version); err != nil {
		return err
	}
	if notice := py.VersionNotice(); notice != "" {
		fmt.Fprintf(os.Stderr, "%s: %s\n", filepath.Base(os.Args[0]), notice)
	}
	prints, offered := offeredStdout()
	if !offered {
		prints = syscall.Stderr
	}
	w.reportsStdout = offered
	in, out, err := takeStdio(prints)
	if err != nil {
		return err
	}
	return w.Serve(in, out)
}

// Serve answers each line of in with one line on out, until in ends or a line is no request.
func (w Worker) Serve(in io.Reader, out io.Writer) error {
	requests := bufio.NewReaderSize(in, pipeBytes)
	replies := bufio.NewWriterSize(out, pipeBytes)
	defer replies.Flush() // If a function panics, the calls before it still get their replies.
	responder := responder{Worker: w}
	flushed := time.Now()
	for number := 1; ; number++ {
		line, readErr := requests.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return fmt.Errorf("read request: %w", readErr)
		}
		if strings.TrimSpace(line) != "" {
			r, err := parseRequest(line)
			if err != nil {
				return fmt.Errorf("request on line %d: %w", number, err)
			}
			_, _ = replies.Write(responder.reply(r)) // Flush reports a failure.
		}
		if !hasLine(requests) || time.Since(flushed) > maxHold {
			if err := replies.Flush(); err != nil {
				return fmt.Errorf("write reply: %w", err)
			}
			flushed = time.Now()
		}
		if readErr != nil {
			return nil
		}
	}
}

// hasLine reports whether a whole line can be read without waiting.
func hasLine(r *bufio.Reader) bool {
	waiting, _ := r.Peek(r.Buffered())
	return bytes.IndexByte(waiting, '\n') >= 0
}

// hello answers the runner's first call.
func (w Worker) hello(c *Call) (any, error) {
	if version := Opt(c, 0, "version", protocolVersion); version != protocolVersion {
		c.Refuse("protocol version %q was asked for, and this is %q", version, protocolVersion)
	}
	reports := []string{"yielded"}
	if w.reportsStdout {
		reports = append(reports, "stdout")
	}
	about := map[string]any{"reports": reports}
	for name, version := range w.Versions {
		about[name] = version
	}
	if notice := py.VersionNotice(); notice != "" {
		about["notice"] = notice
	}
	return about, nil
}
