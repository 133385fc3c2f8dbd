// Package recorder asks the reference for its answers: to store them (record.go), or to check stored ones (check.go).
package recorder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/recording"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
	"taidiff/port/py/porttest/recorded"
)

// Job is what recording and checking work with. Its launcher need not run the port.
type Job struct {
	engine.Options
	Launcher *side.Launcher
	Gate     *gate.Gate
	Progress engine.Progress
}

// Outcome says what was recorded.
type Outcome struct {
	// Report counts each recorded answer as a match, and each case without one as not run.
	Report *report.Report
	Faults int // the answers that are a crash or a hang
	Bytes  int64
}

// recorder writes the batches in the order in which they were dealt, whichever job ends first.
type recorder struct {
	Job
	suites map[suite.Suite]*draft

	mu        sync.Mutex
	writer    *recorded.Writer
	next      int
	waiting   map[int]func() error
	elsewhere map[*side.Pair]*side.Pair
	faults    int
}

// draft is a suite that is being recorded.
type draft struct {
	recorded.Suite
	asker
	tally *report.Tally
}

// Record stores the cases of some suites and the reference's answers in a folder. On an error it changes nothing there.
func Record(ctx context.Context, job Job, suites []suite.Suite, dir string) (Outcome, error) {
	p := job.Launcher.Project
	if err := checkFolder(p, dir); err != nil {
		return Outcome{}, err
	}
	writer, err := recorded.Create(dir)
	if err != nil {
		return Outcome{}, err
	}
	defer writer.Close()
	r := &recorder{
		Job: job, writer: writer,
		suites: map[suite.Suite]*draft{}, waiting: map[int]func() error{}, elsewhere: map[*side.Pair]*side.Pair{},
	}
	for _, s := range suites {
		plan := s.Plan()
		plan.Policy.MaxBatch = plan.Policy.MinBatch // Deal makes a whole batch at once.
		plan.Fixed = withWitnesses(s, job.Gate)
		r.suites[s] = &draft{asker: asker{suite: s}, tally: report.NewTally(&triage.Hits{})}
	}
	reach, err := engine.Deal(ctx, job.Options, job.Launcher, job.Gate, suites, job.Progress,
		func(pair *side.Pair, number int, s suite.Suite, batch []suite.Encoded) error {
			return r.take(ctx, pair, number, r.suites[s], batch)
		})
	if err != nil {
		return Outcome{}, err
	}
	index, err := r.newIndex(ctx, suites[0].Plan().Policy.Work)
	if err != nil {
		return Outcome{}, err
	}
	totals := report.Builder{Report: report.New(job.Seed), Project: p}
	for _, s := range suites {
		d := r.suites[s]
		recording.Describe(&d.Suite, p, s.Plan(), reach[s])
		index.Suites = append(index.Suites, &d.Suite)
		if counts := &d.tally.Totals; counts.Generated > 0 && !counts.Returns {
			counts.Returns, err = triage.ReferenceReturns(s, suite.On(ctx, s, job.Launcher.Pair(0)), job.Seed, counts.Generated)
			if err != nil {
				return Outcome{}, err
			}
		}
		totals.AddSuite(s, d.tally)
	}
	totals.Conclude(false, true)
	if len(totals.Problems) > 0 {
		return Outcome{}, errors.New(strings.Join(totals.Problems, "\n"))
	}
	size, err := writer.Commit(index)
	return Outcome{Report: totals.Report, Faults: r.faults, Bytes: size}, err
}

// checkFolder refuses a folder in which the index would be read as a case.
func checkFolder(p *project.Project, dir string) error {
	dir, err := filepath.Abs(dir)
	for _, cases := range []string{p.Seeds, p.Conversations} {
		if relative, errRel := filepath.Rel(cases, dir); errRel == nil && filepath.IsLocal(relative) {
			return fmt.Errorf("%s holds saved cases or scripts; record to a folder outside it", p.ShownPath(cases))
		}
	}
	return err
}

// withWitnesses returns a suite's fixed cases, and the witnesses of its rules that it does not list yet.
func withWitnesses(s suite.Suite, g *gate.Gate) []cases.Case {
	plan := s.Plan()
	fixed := plan.Fixed
	for _, witness := range g.Witnesses() {
		if witness.Suite != plan.Name || !s.Holds(witness) {
			continue
		}
		input := suite.Encode(witness).Bytes
		same := func(c cases.Case) bool { return bytes.Equal(suite.Encode(c).Bytes, input) }
		if !slices.ContainsFunc(plan.Saved, same) && !slices.ContainsFunc(fixed, same) {
			witness.Origin.Source = cases.Fixed
			fixed = append(fixed, witness)
		}
	}
	return fixed
}

// take records one batch.
func (r *recorder) take(ctx context.Context, pair *side.Pair, number int, d *draft, batch []suite.Encoded) error {
	other, err := r.elsewhereFor(pair)
	if err != nil {
		return err
	}
	answers, err := d.steadyAnswers(ctx, pair, other, batch)
	if err != nil {
		return err
	}
	lines := make([]recorded.Line, len(batch))
	faults := 0
	for i, a := range answers {
		lines[i] = pair.Freeze(batch[i].Bytes, a, batch[i].Script != nil)
		trial := gate.Trial{Encoded: batch[i], Answers: compare.Answers{Ref: a, Port: a}}
		if a.Refusal != nil {
			trial.NotRun = a.Refusal.Error()
		} else if a.Fault != nil {
			faults++
		}
		d.tally.Count(&trial)
	}
	generated := batch[0].Origin.Source == cases.Generated
	return r.inTurn(number, func() error {
		r.faults += faults
		if !generated {
			d.Listed += len(lines)
		}
		for _, line := range lines {
			if err := r.writer.Add(&d.Suite, line); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *recorder) elsewhereFor(pair *side.Pair) (*side.Pair, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.elsewhere[pair] == nil {
		r.elsewhere[pair], err = r.Launcher.Elsewhere()
	}
	return r.elsewhere[pair], err
}

// inTurn has a batch written once all before it have been.
func (r *recorder) inTurn(number int, write func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[number] = write
	for ; r.waiting[r.next] != nil; r.next++ {
		if err := r.waiting[r.next](); err != nil {
			return err
		}
		delete(r.waiting, r.next)
	}
	return nil
}

// newIndex describes the reference, once it has loaded all that the cases made it load.
func (r *recorder) newIndex(ctx context.Context, work side.Work) (*recorded.Index, error) {
	l := r.Launcher
	p := l.Project
	id, err := l.Pair(0).Side(compare.Ref).Identify(ctx, work)
	if err != nil {
		return nil, err
	}
	files, err := l.ReferenceFiles(ctx, work)
	if err != nil {
		return nil, err
	}
	ref := p.Reference
	name := cmp.Or(strings.Join(slices.Concat(ref.Command, ref.Worker), " "), recording.Relative(p, ref.Module), id.Name)
	index := &recorded.Index{
		Seed: r.Seed, LastSeed: r.LastSeed, Only: r.Only, Complete: p.Complete,
		Reference: name, Python: cmp.Or(l.PythonVersion(), id.Python), SQLite: id.SQLite, Sources: map[string]string{},
		Seeds: recording.Relative(p, p.Seeds), Rules: recording.Relative(p, p.Rules),
	}
	index.Project = map[string]string{}
	for _, path := range slices.Concat(p.Files, r.Gate.Files()) {
		index.Project[recording.Relative(p, path)] = recorded.FileHash(path)
	}
	for _, path := range files {
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(content, []byte{0}) { // A built program has other bytes on another machine.
			index.Sources[recording.Relative(p, path)] = recorded.SourceHash(content)
		}
	}
	return index, nil
}
