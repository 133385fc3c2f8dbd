// Package worker drives a long-lived process over the protocol of docs/protocol.md.
//
// Calls are pipelined. When the process dies, hangs or prints a line that is no reply, the calls that were in flight
// are tried alone on a fresh process, so that the right one is blamed and every other one still gets its answer.
package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/process"
)

const (
	// loadLimit is the least time that a worker gets before it reads its first request.
	loadLimit = 2 * time.Minute
	// helloLimit is the least time that it then gets to answer, however short the limit for a case is.
	helloLimit = 15 * time.Second
	// recheckLimit is how long a call that already used up its time is watched again when it runs alone.
	recheckLimit = time.Second
	// pipeBytes is what a pipe usually holds. Each smaller write or read would wake a process for less work.
	pipeBytes = 64 << 10
)

// Spec says how to start a worker.
type Spec struct {
	Name string // for messages
	Argv []string
	Env  []string
	Dir  string
	// Own is a name that only this worker has, such as its folder's. Alias replaces it in every reply. Both are optional.
	Own, Alias string
	// OfferStdout gives the process a pipe for what its functions print.
	OfferStdout bool
	// BeforeStart and AfterStart are called for each new process, the second once it has answered. Both are optional.
	BeforeStart func() error
	AfterStart  func(context.Context) error
}

// Worker starts its process when first needed, and again after each fault. It serves one goroutine.
type Worker struct {
	// Limit is the time for one call. It may be changed between replies.
	Limit time.Duration
	Memo  *Memo // optional

	spec   Spec
	conn   *connection
	hello  wire.Object
	nextID int
	reads  int
	own    []byte // spec.Own
}

// New returns a worker that has not started yet.
func New(spec Spec, limit time.Duration) *Worker {
	return &Worker{spec: spec, Limit: limit, nextID: 1, own: []byte(spec.Own)}
}

// Close ends the process, if there is one.
func (w *Worker) Close() { w.stop(exitGrace) }

func (w *Worker) stop(grace time.Duration) {
	if w.conn != nil {
		w.conn.close(grace)
		w.conn = nil
	}
}

// Hello starts the process if need be, and returns what it said of itself. An error means that it cannot start.
func (w *Worker) Hello(ctx context.Context) (wire.Object, error) {
	if w.conn != nil {
		return w.hello, nil
	}
	if w.spec.BeforeStart != nil {
		if err := w.spec.BeforeStart(); err != nil {
			return nil, err
		}
	}
	conn, err := connect(ctx, w.spec)
	if err != nil {
		return nil, fmt.Errorf("%s cannot start: %w", w.spec.Name, err)
	}
	w.conn = conn
	conn.stdout.reads = &w.reads
	_, _ = conn.stdin.Write(helloCall.appendLine(nil, 0)) // If it is dead already, the read says how it died.
	if limit := max(w.Limit, loadLimit); !conn.awaitFirstRead(limit) {
		fault := w.fail(Fault{Timeout: true, What: fmt.Sprintf("read no request in %v", limit)})
		return nil, fmt.Errorf("%s cannot start (a higher `timeout` gives it longer): it %w", w.spec.Name, fault)
	}
	reply, fault := w.read(0, max(w.Limit, helloLimit))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case fault != nil && fault.Timeout:
		return nil, fmt.Errorf("%s cannot start (does it flush stdout after each reply?): it %w", w.spec.Name, fault)
	case fault != nil:
		return nil, fmt.Errorf("%s cannot start: it %w", w.spec.Name, fault)
	}
	w.hello, _ = reply.Body.Get("ok").(wire.Object)
	conn.takePrinted() // What it printed while it loaded belongs to no call.
	if w.spec.AfterStart != nil {
		err = w.spec.AfterStart(ctx)
	}
	return w.hello, err
}

// Call makes one call. An error means that the worker cannot start, or that ctx ended.
func (w *Worker) Call(ctx context.Context, call Call) (Reply, error) {
	var reply Reply
	_, fault, err := w.pipeline(ctx, []Call{call}, func(r Reply) bool {
		reply = r
		return true
	})
	if fault != nil {
		reply = Reply{Fault: fault}
	}
	return reply, err
}

// Stderr returns the end of what the process has written to stderr since the last call. It includes everything
// that was written before this call, and does not wait.
func (w *Worker) Stderr() string {
	if w.conn == nil {
		return ""
	}
	return w.conn.takeStderr()
}

// Run yields one reply for each call, in order, and ends early only with an error of the kinds that Call returns.
// When it yields a Fault no call is in flight, so the caller may make other calls before it goes on.
func (w *Worker) Run(ctx context.Context, calls []Call) iter.Seq2[Reply, error] {
	return func(yield func(Reply, error) bool) {
		blamed := map[int]*Fault{}
		next := 0 // the index of the first call that has no reply yet
		stopped := false
		deliver := func(r Reply) bool {
			next++
			stopped = !yield(r, nil)
			return !stopped
		}
		for next < len(calls) && !stopped {
			if fault := blamed[next]; fault != nil {
				if fault.Timeout { // The caller repeats the call, which must not meet what the calls before it left.
					w.stop(0)
				}
				deliver(Reply{Fault: fault})
				continue
			}
			first := next
			end := next
			for end < len(calls) && blamed[end] == nil {
				end++
			}
			awaited, fault, err := w.pipeline(ctx, calls[first:end], deliver)
			if fault != nil {
				var culprit int
				culprit, fault, err = w.blame(ctx, calls[first:end], awaited, fault)
				blamed[first+culprit] = fault
			}
			if err != nil {
				yield(Reply{}, err)
				return
			}
		}
	}
}

// pipeline sends the calls and a closing $hello. It delivers a reply only once the next one has arrived, so that a
// call which answers and then breaks the process gets the fault. On a fault it returns the index that it awaited.
func (w *Worker) pipeline(ctx context.Context, calls []Call, deliver func(Reply) bool) (int, *Fault, error) {
	if _, err := w.Hello(ctx); err != nil {
		return 0, nil, err
	}
	firstID := w.nextID
	w.nextID += len(calls) + 1
	go send(w.conn.stdin, calls, firstID) // Writing everything before reading would block once both pipes are full.
	var held Reply
	for i := 0; i <= len(calls); i++ {
		reply, fault := w.read(firstID+i, w.Limit)
		switch {
		case fault != nil && ctx.Err() != nil:
			return i, nil, ctx.Err()
		case fault != nil:
			return i, fault, nil
		case i > 0 && !deliver(held):
			if i < len(calls) {
				w.stop(0) // It still owes replies.
			}
			return i, nil, nil
		}
		held = reply
	}
	return len(calls), nil, nil
}

// send writes the calls and then $hello. It ignores errors, because the reader of the replies sees any failure.
// A bufio.Writer would allocate pipeBytes even for a single call, and examining makes many of those.
func send(stdin io.Writer, calls []Call, firstID int) {
	var lines []byte
	for i, call := range calls {
		lines = call.appendLine(lines, firstID+i)
		if len(lines) >= pipeBytes {
			_, _ = stdin.Write(lines)
			lines = lines[:0]
		}
	}
	_, _ = stdin.Write(helloCall.appendLine(lines, firstID+len(calls)))
}

// blame finds the call behind a fault by trying the suspects alone, and returns its index and its fault.
// If none of them fails alone, it blames the awaited call.
func (w *Worker) blame(ctx context.Context, calls []Call, awaited int, seen *Fault) (int, *Fault, error) {
	if len(calls) == 1 {
		return 0, seen, nil
	}
	limit := w.Limit
	defer func() { w.Limit = limit }()
	for _, i := range suspects(awaited, len(calls)) {
		w.Limit = limit
		if seen.Timeout && i >= awaited { // The call before did answer and may only be slow, so it keeps its time.
			w.Limit = min(limit, recheckLimit)
		}
		w.Stderr() // This drops what earlier calls wrote.
		reply, err := w.Call(ctx, calls[i])
		if err != nil {
			return 0, nil, err
		}
		if reply.Fault != nil {
			if seen.Timeout && reply.Fault.Timeout {
				reply.Fault.What = seen.What // It names the full limit, not recheckLimit.
			}
			return i, reply.Fault, nil
		}
	}
	return min(awaited, len(calls)-1), seen, nil
}

// suspects returns the indexes of the calls that may have caused a fault, the most likely first. The awaited call
// leads. The call before it may have broken the process after its reply. A later call can be the cause if the
// worker holds replies back.
func suspects(awaited, count int) []int {
	indexes := []int{awaited, awaited - 1}
	for i := awaited + 1; i < count; i++ {
		indexes = append(indexes, i)
	}
	return slices.DeleteFunc(indexes, func(i int) bool { return i < 0 || i >= count })
}

// read returns the reply with the given id. After a fault the process is gone.
func (w *Worker) read(id int, limit time.Duration) (Reply, *Fault) {
	line, err := w.conn.readLine(limit)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		what := fmt.Sprintf("gave no answer in %v; a higher `timeout` gives it longer", limit)
		return Reply{}, w.fail(Fault{Timeout: true, What: what})
	case errors.Is(err, io.EOF):
		return Reply{}, w.fail(Fault{Ended: true, What: "ended: " + w.conn.close(2*exitGrace)})
	case err != nil:
		return Reply{}, w.fail(Fault{What: err.Error()})
	}
	reply, err := ParseReply(w.alias(line), id, w.Memo)
	if err != nil {
		what := fmt.Sprintf("printed a line that is no reply: %.200q (%v)", line[:len(line)-1], err)
		return Reply{}, w.fail(Fault{What: what})
	}
	return reply, nil
}

// fail kills the process, and returns the fault with the end of what the process wrote to stderr.
func (w *Worker) fail(fault Fault) *Fault {
	conn := w.conn
	w.stop(0)
	printed := wire.Text(process.LastBytes(conn.takePrinted(), stderrBytes))
	fault.Stderr = strings.TrimSpace(printed + "\n" + conn.takeStderr())
	return &fault
}
