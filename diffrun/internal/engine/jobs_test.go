package engine

import (
	"context"
	"testing"
)

func TestJobs(t *testing.T) {
	pool := newJobs(3)
	take := func(n, want int) {
		t.Helper()
		if job, ok := pool.take(t.Context(), n); !ok || job != want {
			t.Fatalf("take(%d) = %d, %v; want %d", n, job, ok, want)
		}
	}
	take(2, 0)
	pool.release(0)
	take(2, 0) // It is warm.
	take(2, 1)
	take(3, 2)
	go func() {
		pool.release(2)
		pool.release(1)
	}()
	take(2, 1) // The spare was idle sooner.

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, n := range []int{2, 3} {
		if job, ok := pool.take(ended, n); ok {
			t.Errorf("take(%d) gave job %d after the run had ended", n, job)
		}
	}
}
