package engine

import (
	"context"
	"slices"
)

// jobs hands out the numbers of idle jobs. The lowest goes first, so that a new pair of sides is started only when
// all the running ones are at work. One goroutine takes, and any may release.
type jobs struct {
	busy     []bool
	released chan int
}

func newJobs(n int) *jobs { return &jobs{busy: make([]bool, n), released: make(chan int, n)} }

// take waits until one of the first n jobs is idle. It reports false once ctx has ended.
func (j *jobs) take(ctx context.Context, n int) (job int, ok bool) {
	for len(j.released) > 0 || !slices.Contains(j.busy[:n], false) {
		select {
		case job := <-j.released:
			j.busy[job] = false
		case <-ctx.Done():
			return 0, false
		}
	}
	job = slices.Index(j.busy, false)
	j.busy[job] = true
	return job, ctx.Err() == nil
}

func (j *jobs) release(job int) { j.released <- job }
