package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

const (
	// A large batch wakes the processes less often, and a small one spreads a short suite over the jobs.
	minBatch, maxBatch = 512, 4096
	batchesPerJob      = 8
	// partBytes is how much of a batch's input is made at a time, so that large cases do not pile up.
	partBytes = 1 << 20
	// A bug that hangs on every tenth case must not cost ten seconds each time. After fullHangs in a suite its cases
	// get a twentieth of the limit, and after maxHangs or maxCrashes the rest are not run. The run has failed by then.
	fullHangs  = 2
	maxHangs   = 40
	maxCrashes = 1000
)

// batch is some cases of one suite. They are made by the job that runs them.
type batch struct {
	suite   *suite
	indexes []int
	make    func(i int) cases.Case
}

// batches yields this shard's cases: the saved ones, the fixed ones, and then seed by seed.
func (r *run) batches(yield func(batch) bool) {
	emit := func(su *suite, n int, make func(int) cases.Case, shard func(int) int) bool {
		size, b := min(max(n/r.Shards/r.Jobs/batchesPerJob, minBatch), maxBatch), batch{suite: su, make: make}
		if su.function == nil {
			size = 1
		}
		for i := range n {
			if shard(i) == r.Shard {
				b.indexes = append(b.indexes, i)
			}
			if len(b.indexes) == size || i == n-1 && len(b.indexes) > 0 {
				if !yield(b) {
					return false
				}
				b.indexes = nil
			}
		}
		return true
	}
	position := 0 // Counting on across suites keeps shards even when suites are small.
	deal := func(su *suite, n int, make func(int) cases.Case) bool {
		defer func() { position += n }()
		return emit(su, n, make, func(i int) int { return (position + i) % r.Shards })
	}
	for _, su := range r.suites {
		if !emit(su, len(su.saved), func(i int) cases.Case { return su.saved[i] }, func(i int) int { return r.shardOfSaved(su.saved[i]) }) {
			return
		}
	}
	for _, su := range r.suites {
		if !deal(su, len(su.fixed), func(i int) cases.Case { return su.fixed[i] }) {
			return
		}
	}
	generates := slices.ContainsFunc(r.suites, func(su *suite) bool { return su.generated > 0 })
	for seed := r.Seed; generates; seed++ {
		for _, su := range r.suites {
			if r.Time > 0 && seed > r.Seed && time.Since(r.start) >= r.Time {
				return
			}
			if r.lastSeed = seed; !deal(su, su.generated, func(i int) cases.Case { return su.generate(seed, i) }) {
				return
			}
		}
		if seed >= r.LastSeed {
			return
		}
	}
}

// shardOfSaved goes by a case's input and not its position, as shards need not have the same saved cases.
func (r *run) shardOfSaved(c cases.Case) int {
	identity := report.Identity(c.Suite, wire.Encode(c.Input()))
	return int(binary.LittleEndian.Uint64(identity[:]) % uint64(r.Shards))
}

// compare runs one batch on both sides, and counts its cases.
func (r *run) compare(ctx context.Context, rig *rig, b batch) error {
	var buffer []byte
	for left := b.indexes; len(left) > 0 && !r.stopEarly(); {
		all, inputs := make([]cases.Case, 0, len(left)), make([][]byte, 0, len(left))
		for size := 0; len(left) > 0 && size < partBytes; left = left[1:] {
			c := b.make(left[0])
			buffer = wire.Append(buffer[:0], c.Input())
			all, inputs, size = append(all, c), append(inputs, slices.Clone(buffer)), size+len(buffer)
		}
		if err := r.comparePart(ctx, rig, b.suite, all, inputs); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) comparePart(ctx context.Context, rig *rig, su *suite, all []cases.Case, inputs [][]byte) error {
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
			err := r.keepCase(c, how.keep)
			if err != nil {
				return err
			}
			if answers, err = next(c, how); err != nil {
				return err
			}
			if j = r.judge(su, c, inputs[n], answers, true); len(j.open) > 0 && su.countFaults(answers) && hurried {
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

// countFaults counts the faults of a case that has failed, and reports whether a side hung.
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
	case su.unfit != "":
		return su.unfit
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
	} else if r.LastSeed > r.Seed {
		name = fmt.Sprintf("%d-%d", c.Origin.Seed, c.Origin.Index)
	}
	return filepath.Join(r.Out, "keep", c.Suite, name)
}

// keepCase leaves a conversation beside its files, so that it can be read and replayed.
func (r *run) keepCase(c cases.Case, folder string) error {
	if folder == "" {
		return nil
	}
	return cases.Record{Case: c}.Save(filepath.Join(folder, "case.json"), r.Project.Dir)
}

// pipeline returns a function that gives the answers to the inputs, one case a call and in order. A function's
// inputs are all sent ahead.
func (r *rig) pipeline(ctx context.Context, su *suite, inputs [][]byte) (next func(cases.Case, attempt) ([2]answer, error), stop func()) {
	var workers [2]*worker.Worker
	var replies [2]func() (worker.Reply, error, bool)
	var stops []func()
	var memo worker.Memo
	next = func(c cases.Case, how attempt) (answers [2]answer, err error) {
		if c.Script != nil {
			return r.both(ctx, su, c, how)
		}
		for _, which := range bothSides {
			if workers[which] == nil {
				if workers[which], err = r.worker(which, false, 0); err != nil {
					return answers, err
				}
				workers[which].Memo = &memo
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
