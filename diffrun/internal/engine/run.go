package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

const (
	batchSize = 256
	// A bug that hangs on every tenth case must not cost ten seconds each time. After fullHangs in a suite its cases
	// get a twentieth of the limit, and after maxHangs or maxCrashes the rest are not run. The run has failed by then.
	fullHangs  = 2
	maxHangs   = 40
	maxCrashes = 1000
)

// Progress is told now and then how far a run is. It is called from one goroutine at a time.
type Progress interface {
	Progress(text string)
	Live() bool
}

// Run runs the selected suites. It returns no report only if the run could not start.
func (s *Session) Run(ctx context.Context, progress Progress) (*report.Report, error) {
	suites, err := s.plan()
	if err != nil {
		return nil, err
	}
	return (&run{Session: s, suites: suites, progress: progress}).all(ctx), nil
}

// Replay runs saved cases and scripts, from files and folders. It neither shrinks nor saves them.
func (s *Session) Replay(ctx context.Context, paths []string, progress Progress) (*report.Report, error) {
	var loaded []cases.Case
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		more, err := cases.LoadAll(path)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, more...)
	}
	suites, err := s.place(nil, loaded)
	if err == nil && len(suites) == 0 {
		err = fmt.Errorf("no saved case or script was selected in %s; name a .json or .toml file, or a folder of them", strings.Join(paths, ", "))
	}
	if err != nil {
		return nil, err
	}
	return (&run{Session: s, suites: suites, progress: progress, replay: true}).all(ctx), nil
}

// run is one pass over some suites.
type run struct {
	*Session
	suites   []*suite
	progress Progress
	replay   bool

	done, differing atomic.Int64
	status          atomic.Value // the progress line, once every case has run
	cutShort        atomic.Bool  // by --fail-fast
}

func (r *run) all(ctx context.Context) *report.Report {
	start, out := time.Now(), report.New(r.Seed)
	stopWatching := r.watch()
	err := r.Prepare(ctx)
	if err == nil {
		err = r.identify(ctx, out, r.suites[0].function == nil)
	}
	if err == nil {
		err = r.arm(ctx, r.suites)
	}
	if err == nil && r.Keep {
		err = stage.RemoveAll(filepath.Join(r.Out, "keep"))
	}
	if err == nil {
		err = r.compareAll(ctx)
	}
	err = r.conclude(ctx, out, err)
	stopWatching()
	switch {
	case ctx.Err() != nil:
		out.Partial, out.Stopped = true, "interrupted"
	case err != nil:
		out.Partial, out.Stopped, out.Problems = true, "could not go on", append(out.Problems, err.Error())
	case r.cutShort.Load():
		out.Partial, out.Stopped = true, "--fail-fast"
	}
	out.Conclude(r.Strict, r.Shards == 1)
	out.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	return out
}

// watch reports progress until the function that it returns is called.
func (r *run) watch() (stop func()) {
	every := 10 * time.Second
	if r.progress.Live() {
		every = 100 * time.Millisecond
	}
	total := 0
	for _, su := range r.suites {
		total += len(su.saved) + len(su.fixed) + su.generated
	}
	ticker, quit := time.NewTicker(every), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				text, _ := r.status.Load().(string)
				if text == "" {
					text = fmt.Sprintf("%d of %d cases, %d differ", r.done.Load(), total/r.Shards, r.differing.Load())
				}
				r.progress.Progress(text)
			}
		}
	}()
	return func() { quit <- struct{}{} }
}

// batch is some cases of one suite. They are made by the job that runs them.
type batch struct {
	suite   *suite
	indexes []int
	make    func(i int) cases.Case
}

// batches yields this shard's cases: every saved one first, and then suite by suite.
func (r *run) batches(yield func(batch) bool) {
	position := 0 // Counting on across suites keeps shards even when suites are small.
	emit := func(su *suite, n int, make func(int) cases.Case) bool {
		size, b := batchSize, batch{suite: su, make: make}
		if su.function == nil {
			size = 1
		}
		for i := range n {
			if (position+i)%r.Shards == r.Shard {
				b.indexes = append(b.indexes, i)
			}
			if len(b.indexes) == size || i == n-1 && len(b.indexes) > 0 {
				if !yield(b) {
					return false
				}
				b.indexes = nil
			}
		}
		position += n
		return true
	}
	for _, su := range r.suites {
		if !emit(su, len(su.saved), func(i int) cases.Case { return su.saved[i] }) {
			return
		}
	}
	position = 0 // Shards need not have the same saved cases.
	for _, su := range r.suites {
		if !emit(su, len(su.fixed), func(i int) cases.Case { return su.fixed[i] }) || !emit(su, su.generated, su.generate) {
			return
		}
	}
}

func (r *run) compareAll(ctx context.Context) error {
	// Processes outlive this function and keep the outer ctx. The group's only stops the flow of batches.
	group, flow := errgroup.WithContext(ctx)
	queue := make(chan batch)
	for job := range r.Jobs {
		rig := r.rig(job)
		group.Go(func() error {
			for b := range queue {
				if err := r.compare(ctx, rig, b); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for b := range r.batches {
		if r.stopEarly() || flow.Err() != nil {
			break
		}
		select {
		case queue <- b:
		case <-flow.Done():
		}
	}
	close(queue)
	return errors.Join(group.Wait(), ctx.Err())
}

func (r *run) stopEarly() bool {
	if r.FailFast && r.differing.Load() > 0 {
		r.cutShort.Store(true)
	}
	return r.cutShort.Load()
}

// compare runs one batch on both sides, and counts its cases.
func (r *run) compare(ctx context.Context, rig *rig, b batch) error {
	su := b.suite
	all, inputs := make([]cases.Case, len(b.indexes)), make([][]byte, len(b.indexes))
	for n, i := range b.indexes {
		all[n] = b.make(i)
		inputs[n] = wire.Encode(all[n].Input())
	}
	next, stop := rig.pipeline(ctx, su, inputs)
	defer stop()
	for n, c := range all {
		if r.stopEarly() {
			break
		}
		var answers [2]answer
		j := judgement{notRun: r.obstacle(su, c)}
		if j.notRun == "" {
			how := attempt{limit: r.limit(c.Script != nil), keep: r.keepFolder(c)}
			hurried := su.hangs.Load() >= fullHangs && c.Script == nil
			if hurried {
				how.limit = max(how.limit/20, min(how.limit, 250*time.Millisecond))
			}
			var err error
			if answers, err = next(c, how); err != nil {
				return err
			}
			if j = r.judge(su, c, inputs[n], answers, true); su.countFaults(answers) && hurried {
				j = judgement{notRun: fmt.Sprintf("given up after %v, as earlier cases hung", how.limit)}
			}
		}
		su.record(c, inputs[n], answers[ref], j)
		if r.done.Add(1); len(j.open) > 0 {
			r.differing.Add(1)
		}
	}
	return nil
}

// countFaults reports whether a side hung.
func (su *suite) countFaults(answers [2]answer) (hung bool) {
	for _, a := range answers {
		if a.fault != nil && a.fault.Timeout {
			su.hangs.Add(1)
			return true
		} else if a.fault != nil && a.value == nil {
			su.crashes.Add(1)
		}
	}
	return false
}

// obstacle says why a case cannot be run. For a function it never goes away again, so its pipeline stays in step.
func (r *run) obstacle(su *suite, c cases.Case) string {
	switch hangs := su.hangs.Load(); {
	case su.unfit != "" && (c.Script == nil || c.Origin.Source == cases.Generated):
		return su.unfit
	case r.differing.Load() == 0: // Faults that a rule accepts are no reason to stop.
	case hangs >= maxHangs || c.Script != nil && hangs > 2*fullHangs:
		return "too many earlier cases hung"
	case su.crashes.Load() >= maxCrashes:
		return "too many earlier cases crashed"
	}
	if c.Script != nil {
		if missing := stage.Missing(c.Script, os.Getenv("PATH")); len(missing) > 0 {
			for i, name := range missing {
				missing[i] = r.Project.Needed(name)
			}
			return "not on PATH: " + strings.Join(missing, ", ")
		}
	}
	return ""
}

func (r *run) keepFolder(c cases.Case) string {
	if !r.Keep || c.Script == nil {
		return ""
	}
	name := strconv.Itoa(c.Origin.Index)
	if path := c.Origin.Path; path != "" {
		name = filepath.Join(filepath.Base(filepath.Dir(path)), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	return filepath.Join(r.Out, "keep", c.Suite, name)
}

// pipeline returns a function that gives the answers to the inputs, one case a call and in order. A function's
// inputs are all sent ahead.
func (r *rig) pipeline(ctx context.Context, su *suite, inputs [][]byte) (next func(cases.Case, attempt) ([2]answer, error), stop func()) {
	var workers [2]*worker.Worker
	var replies [2]func() (worker.Reply, error, bool)
	var stops []func()
	next = func(c cases.Case, how attempt) (answers [2]answer, err error) {
		if c.Script != nil {
			return r.both(ctx, su, c, how)
		}
		for _, which := range bothSides {
			if workers[which] == nil {
				if workers[which], err = r.worker(which, false, 0); err != nil {
					return answers, err
				}
				calls := make([]worker.Call, len(inputs))
				for i, input := range inputs {
					calls[i] = worker.Call{Fn: su.fn(which), Input: input}
				}
				pull, stop := iter.Pull2(workers[which].Run(ctx, calls))
				replies[which], stops = pull, append(stops, stop)
			}
			workers[which].Limit = how.limit
			reply, err, _ := replies[which]()
			if err != nil {
				return answers, err
			}
			answers[which] = answerOf(reply, c)
		}
		return answers, nil
	}
	return next, func() {
		for stop := range slices.Values(stops) {
			stop()
		}
	}
}
