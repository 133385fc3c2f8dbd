package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/stage"
)

// sparesAfter is how many conversations each job runs before the spare jobs join in. A shorter run would not repay their start.
const sparesAfter = 10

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
	start    time.Time
	lastSeed uint64 // the last that was begun

	done, differing atomic.Int64
	status          atomic.Value // the progress line, once every case has run
	cutShort        atomic.Bool  // by --fail-fast
}

func (r *run) all(ctx context.Context) *report.Report {
	r.start = time.Now()
	out := report.New(r.Seed)
	stopWatching := r.watch()
	err := r.Prepare(ctx)
	if err == nil {
		err = r.identify(ctx, out, r.suites[0].function == nil)
	}
	if err == nil {
		err = r.arm(ctx, r.suites)
	}
	if err == nil && r.Cover {
		err = r.readyCoverage(ctx)
	}
	if err == nil && r.Keep {
		err = stage.RemoveAll(filepath.Join(r.Out, "keep"))
	}
	if err == nil {
		err = r.compareAll(ctx)
	}
	if err == nil && r.Cover { // Before shrinking, whose cases are not the run's.
		out.Coverage, err = r.coverage(ctx)
	}
	if out.Shard = r.shard(out); r.lastSeed > r.Seed {
		out.LastSeed = r.lastSeed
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
	out.Seconds = time.Since(r.start).Round(time.Millisecond).Seconds()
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
		total += len(su.saved) + len(su.fixed) + su.generated*int(min(r.LastSeed-r.Seed, 1<<20)+1)
	}
	of := fmt.Sprint(" of ", total/r.Shards)
	if r.Time > 0 {
		of = ""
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
					text = fmt.Sprintf("%d%s cases, %d differ", r.done.Load(), of, r.differing.Load())
				}
				r.progress.Progress(text)
			}
		}
	}()
	return func() { quit <- struct{}{} }
}

func (r *run) compareAll(ctx context.Context) error {
	// Processes outlive this function and keep the outer ctx. The group's only stops the flow of batches.
	group, flow := errgroup.WithContext(ctx)
	pool, conversations := newJobs(r.Jobs+r.SpareJobs), 0
	for b := range r.batches {
		n := r.Jobs
		if b.suite.function == nil {
			if conversations++; conversations > sparesAfter*r.Jobs {
				n += r.SpareJobs
			}
		}
		if r.stopEarly() {
			break
		}
		job, ok := pool.take(flow, n)
		if !ok {
			break
		}
		rig := r.rig(job)
		group.Go(func() error {
			if err := r.compare(ctx, rig, b); err != nil {
				return err
			}
			pool.release(job)
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

func (r *run) stopEarly() bool {
	if r.FailFast && r.differing.Load() > 0 {
		r.cutShort.Store(true)
	}
	return r.cutShort.Load()
}

// shard says which part of which run this is, so that only parts of one run are merged.
func (r *run) shard(out *report.Report) report.Shard {
	h := sha256.New()
	fmt.Fprintln(h, r.Seed, r.LastSeed, r.Time, r.replay, r.Cover, r.CoverOmit, r.MinCover, r.Project.Hash, out.Reference.Python)
	if r.Project.Reference.BuiltIn() { // A program that is built on each machine need not have the same bytes.
		fmt.Fprintln(h, out.Reference.SHA256)
	}
	for _, su := range r.suites {
		if len(su.fixed)+su.generated > 0 {
			fmt.Fprintln(h, su.name, su.generated)
		}
		for _, c := range su.fixed {
			h.Write(wire.Encode(c.Input()))
		}
	}
	return report.Shard{Index: r.Shard, Count: r.Shards, Run: fmt.Sprintf("%.8x", h.Sum(nil))}
}
