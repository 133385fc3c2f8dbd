package side

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/worker"
)

// callStream runs a function's calls, and sees from outside what each prints and what files it leaves.
//
// Most functions do neither, so their calls are pipelined, and the stream only looks for a trace of any effect each
// time that more replies have come. If it finds one, it cannot tell which call left it. It then drops the replies that
// it has not given out, and goes on in a new process, with one call at a time.
type callStream struct {
	ctx      context.Context
	side     *workerSide
	worker   *worker.Worker
	function string
	left     [][]byte // the inputs that have no answer yet
	err      error

	unobserved []cases.Channel
	// next and stop are set while calls are pipelined.
	next  func() (worker.Reply, error, bool)
	stop  func()
	reads int // of the worker, when the stream last looked for effects
}

func (s *workerSide) Call(ctx context.Context, function string, inputs [][]byte) Stream {
	w, err := s.worker(Calls)
	return &callStream{ctx: ctx, side: s, worker: w, function: function, left: inputs, err: err}
}

func (c *callStream) Close() {
	if c.stop != nil {
		c.stop()
	}
	c.next = nil
	c.stop = nil
}

func (c *callStream) Next(how Attempt) (compare.Answer, error) {
	if c.err != nil {
		return compare.Answer{}, c.err
	}
	c.worker.Limit = how.Limit
	var a compare.Answer
	if c.next != nil || c.side.hasEffects[c.function] == no && len(c.left) > 1 {
		a, c.err = c.pipelined(how)
	} else {
		a, c.err = c.alone(how)
	}
	c.left = c.left[1:]
	a.Unobserved = c.unobserved
	return a, c.err
}

// knowledge is what a side has seen of a function's effects.
type knowledge int

const (
	unknown knowledge = iota
	no
	yes
)

// pipelined returns the next answer of a function that has shown no effect so far.
func (c *callStream) pipelined(how Attempt) (compare.Answer, error) {
	if c.next == nil {
		if err := c.ready(how); err != nil {
			return compare.Answer{}, err
		}
		calls := make([]worker.Call, len(c.left))
		for i, input := range c.left {
			calls[i] = worker.Call{Fn: c.function, Input: input}
		}
		c.next, c.stop = iter.Pull2(c.worker.Run(c.ctx, calls))
	}
	reply, err, _ := c.next()
	if err != nil || reply.Fault != nil || c.reads == c.worker.Reads() {
		return answerOf(reply), err
	}
	c.reads = c.worker.Reads()
	printed := len(c.worker.Printed()) > 0 && !slices.Contains(how.Off, cases.Stdout)
	if !printed && (slices.Contains(how.Off, cases.Files) || !c.side.folder.Touched()) {
		return answerOf(reply), nil
	}
	c.side.hasEffects[c.function] = yes
	if err := c.restart(); err != nil {
		return compare.Answer{}, err
	}
	return c.alone(how)
}

// alone makes the next call by itself, and adds its effects to the answer.
func (c *callStream) alone(how Attempt) (compare.Answer, error) {
	if err := c.ready(how); err != nil {
		return compare.Answer{}, err
	}
	reply, err := c.worker.Call(c.ctx, worker.Call{Fn: c.function, Input: c.left[0]})
	a := answerOf(reply)
	if err != nil || a.Fault != nil || a.Refusal != nil {
		return a, err
	}
	effects, err := c.effects(how)
	if err != nil {
		return compare.Answer{Fault: newFault("cannot be compared: "+err.Error(), "")}, c.ctx.Err()
	}
	a.Value = slices.Concat(a.Value, effects)
	if known := c.side.hasEffects; len(effects) > 0 {
		known[c.function] = yes
	} else if known[c.function] == unknown {
		known[c.function] = no
	}
	return a, nil
}

// effects returns the channels on which the last call left something.
func (c *callStream) effects(how Attempt) (wire.Object, error) {
	var effects wire.Object
	if !slices.Contains(how.Off, cases.Files) {
		var err error
		effects, err = c.side.folder.Changes(c.ctx)
		if err != nil {
			return nil, err
		}
	}
	printed := c.worker.Printed()
	switch {
	case len(printed) == 0 || slices.Contains(how.Off, cases.Stdout):
	case len(printed) >= worker.MaxPrintedBytes:
		return nil, fmt.Errorf("it printed %d MiB or more", worker.MaxPrintedBytes>>20)
	default:
		effects = effects.With(string(cases.Stdout), wire.Text(printed))
	}
	return c.worker.Aliased(effects), nil
}

// ready leaves the worker running, with its folder as a call starts from, and with no earlier output.
func (c *callStream) ready(how Attempt) error {
	folder := c.side.folder
	hello, err := c.worker.Hello(c.ctx)
	if err != nil {
		return err
	}
	touched := folder.Touched()
	usable, err := folder.Reset(c.ctx, how.Files)
	if err != nil {
		return err
	}
	// A process that keeps a log or a database open would go on writing to the file that Reset has removed.
	if !usable || touched && c.worker.HoldsRemovedFile() {
		if err := c.restart(); err != nil {
			return err
		}
		if _, err := c.worker.Hello(c.ctx); err != nil {
			return err
		}
	}
	c.unobserved = nil
	for _, part := range []cases.Channel{cases.Stdout, compare.Yielded} {
		if !slices.Contains(texts(array(hello, "reports")), string(part)) {
			c.unobserved = append(c.unobserved, part)
		}
	}
	if !folder.Observed() {
		c.unobserved = append(c.unobserved, cases.Files, cases.Rows)
	}
	c.worker.Stderr()
	c.worker.Printed()
	return nil
}

// restart ends the worker's process. The next call starts a new one in an empty folder.
func (c *callStream) restart() error {
	defer c.worker.Close()
	if c.side.beforeRestart == nil {
		c.Close()
		return nil
	}
	for more := c.next != nil; more; { // To end the pipeline early would kill the process.
		var reply worker.Reply
		reply, _, more = c.next()
		more = more && reply.Fault == nil
	}
	c.Close()
	limit := c.worker.Limit
	defer func() { c.worker.Limit = limit }()
	return c.side.beforeRestart(c.ctx)
}
