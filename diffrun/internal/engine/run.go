// Package engine schedules a run: it decides which job runs which cases, and in which order the stages follow.
//
//	suite -> side (ref, port) -> compare -> gate -> triage -> report
//
// The cases are cut into batches (batches.go), and idle jobs take them (jobs.go). A job runs its batch on its own pair
// of sides, and counts each case (compare.go). When all have run, the mismatches are examined (conclude.go).
package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/supply"
)

// sparesAfter is how many waiting cases each job runs before the spare jobs join in.
// A shorter run would not repay the start of their processes.
const sparesAfter = 10

// Options is what the command line says about a run.
type Options struct {
	suite.Selection
	supply.Options
	// Examine is the time for turning mismatches into findings. If it is 0, it follows from the run's own time.
	Examine time.Duration
	// SpareJobs run only cases that spend time waiting, beside the Jobs.
	SpareJobs int
	// Shard counts from 0. Shards is 1 for a whole run.
	Shard, Shards int

	FailFast, Keep, Strict, NoShrink bool
	// Replay is set if the suites hold only cases from files. Those are neither shrunk nor saved.
	Replay bool
	// Cover reports which lines of the reference are reached, outside the files that match CoverOmit.
	Cover     bool
	CoverOmit []string
	MinCover  float64

	// Out is the output folder.
	Out string
	// ReplayCommand is the command line that replays a case, without the case.
	ReplayCommand []string
}

// run is one pass over some suites.
type run struct {
	Options
	launcher *side.Launcher
	gate     *gate.Gate
	suites   []suite.Suite
	supplier *supply.Supplier
	states   map[suite.Suite]*suiteState
	scopes   []*scope
	report   *report.Builder
	// visit takes the trials of a survey, in place of the tallies.
	visit func(*gate.Trial)

	identities compare.Both[side.Identity]
	start      time.Time
	lastSeed   uint64 // the last that was begun

	// alone is held for reading while a job waits for an answer, and for writing while a time-out is repeated.
	alone sync.RWMutex

	done, differing atomic.Int64
	status          atomic.Value // the progress line, once every case has run
	news            chan string  // lines for the user to see before the report
	cutShort        atomic.Bool  // by --fail-fast
}

func newRun(o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite) *run {
	r := &run{Options: o, launcher: l, gate: g, suites: suites, scopes: scopesOf(suites), start: time.Now()}
	o.NoSearch = o.NoSearch || o.Replay
	r.supplier = supply.New(o.Options, l, suites)
	r.news = make(chan string, maxNews)
	r.report = &report.Builder{
		Report: report.New(o.Seed), Project: l.Project, Out: o.Out, ReplayCommand: o.ReplayCommand, Replaying: o.Replay,
	}
	r.report.Recorded = o.Recording != nil
	r.states = map[suite.Suite]*suiteState{}
	for _, sc := range r.scopes {
		for _, s := range sc.suites {
			r.states[s] = &suiteState{tally: report.NewTally(sc.hits)}
		}
	}
	return r
}

// Run builds both sides, and runs at least one suite on them. If the run cannot go on, the report says why.
func Run(ctx context.Context, o Options, l *side.Launcher, g *gate.Gate, suites []suite.Suite, p Progress) *report.Report {
	r := newRun(o, l, g, suites)
	stopWatching := r.watch(p)
	err := r.prepare(ctx)
	if err == nil {
		err = r.deal(ctx, r.compareBatch)
		r.noteStalls()
	}
	if err == nil && r.Cover { // This comes before shrinking, whose cases must not count.
		err = r.gatherCoverage(ctx)
	}
	err = r.conclude(ctx, err)
	r.supplier.Conclude(r.report, o.Shards > 1)
	out := r.report
	out.Selected = o.Replay || len(o.Only) > 0
	if err == nil && !out.Selected && !r.cutShort.Load() && o.Shard == 0 {
		if err := r.addNames(ctx); err != nil {
			out.Notes = append(out.Notes, "the reference's names could not be listed: "+err.Error())
		}
	}
	stopWatching()

	o.Recording.AddTo(out)
	flags := fmt.Sprint(o.Seed, o.LastSeed, o.Time, o.Cover, o.CoverOmit, o.MinCover, o.NoSearch) + o.Recording.ID()
	out.SetShard(o.Shard, o.Shards, report.RunInputs{Flags: flags, Sides: r.identities, Suites: suites, Rules: g.Rules})
	if r.lastSeed > o.Seed {
		out.LastSeed = r.lastSeed
	}
	switch {
	case ctx.Err() != nil:
		out.Stop("interrupted")
	case err != nil:
		out.Stop("could not go on")
		out.Problems = append(out.Problems, err.Error())
	case r.cutShort.Load():
		out.Stop("--fail-fast")
	}
	out.Conclude(o.Strict, o.Shards == 1)
	out.Seconds = time.Since(r.start).Round(time.Millisecond).Seconds()
	return out.Report
}

func (r *run) prepare(ctx context.Context) error {
	if err := r.launcher.Prepare(ctx); err != nil {
		return err
	}
	if r.Keep {
		if err := stage.RemoveAll(r.keepRoot()); err != nil {
			return err
		}
	}
	pair := r.launcher.Pair(0)
	var err error
	r.identities, err = pair.Identify(ctx, r.suites[0].Plan().Policy.Work)
	r.report.Identify(r.launcher.Project, r.identities)
	if err != nil {
		return err
	}
	if b := r.launcher.Baseline(); b != nil {
		r.gate.Baseline = true
		r.report.Baseline = &report.Baseline{Revision: b.Revision, Commit: b.Commit, Mended: []report.Mended{}}
	}
	if err := pair.CheckBaseline(ctx, r.suites[0].Plan().Policy.Work, r.identities.Port); err != nil {
		return err
	}
	if r.Recording != nil {
		return r.Recording.Prepare(ctx, r.suites, r.gate.Witnesses())
	}
	if err := suite.Prepare(ctx, r.suites, pair.Side(compare.Ref)); err != nil {
		return err
	}
	if err := r.supplier.LoadCorpus(); err != nil {
		return err
	}
	if r.Cover {
		return r.prepareCoverage(ctx)
	}
	return nil
}

func (r *run) keepRoot() string { return filepath.Join(r.Out, "keep") }

// runner returns the function that runs single cases of a suite, on the first job's sides.
func (r *run) runner(ctx context.Context, s suite.Suite) suite.RunFunc {
	return suite.On(ctx, s, r.launcher.Pair(0))
}

// deal hands each batch to the first idle job.
func (r *run) deal(ctx context.Context, work func(context.Context, *side.Pair, batch) error) error {
	// The sides and tracers outlive this function, so they keep the outer ctx. The group's only stops the flow of batches.
	group, flow := errgroup.WithContext(ctx)
	pool := newJobs(r.Jobs + r.SpareJobs)
	waiting, dealt := 0, 0
	for b := range func(yield func(batch) bool) { r.batches(ctx, yield) } {
		b.number = dealt
		dealt++
		usable := r.Jobs
		if b.suite.Plan().Policy.Waits {
			waiting += len(b.indexes)
			if waiting > sparesAfter*r.Jobs {
				usable += r.SpareJobs
			}
		}
		if r.stopEarly() {
			break
		}
		job, ok := pool.take(flow, usable)
		if !ok {
			break
		}
		pair := r.launcher.Pair(job)
		group.Go(func() error {
			if err := work(ctx, pair, b); err != nil {
				return err
			}
			pool.release(job)
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

func (r *run) stopEarly() bool {
	if r.FailFast && r.differing.Load() > 0 || r.visit != nil && time.Since(r.start) > r.Time {
		r.cutShort.Store(true)
	}
	return r.cutShort.Load()
}
