package main

import (
	"context"
	"strings"
	"time"

	"taidiff/port/internal/background"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/tools"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// Branch gives a sub-agent a clock that moves only by its own sleeps, so no row depends on which goroutine ran first.
func (w *world) Branch() host.Clock { return &world{now: w.Now()} }

func tickStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	store, err := vault.Open(s.host, background.SchedulerID)
	if err != nil {
		return "", err
	}
	defer store.Close()
	var ran []string
	err = withJobLocks(s.host, text.Member[[]any](step, "locked"), func() (err error) {
		ran, err = background.SchedulerTick(ctx, store, tools.Features.Run)
		return err
	})
	return "ran: " + strings.Join(ran, ", "), err
}

// withJobLocks runs work while it holds the locks of some jobs, as their live runners would.
func withJobLocks(h *host.Host, names []any, work func() error) error {
	if len(names) == 0 {
		return work()
	}
	return background.WithJobLock(h, py.Str(names[0]), func(bool) error { return withJobLocks(h, names[1:], work) })
}

func claimStep(_ context.Context, s *scene, step *py.Dict) (string, error) {
	store, err := vault.Open(s.host, background.SchedulerID)
	if err != nil {
		return "", err
	}
	defer store.Close()
	_, err = store.ClaimSchedule(text.Member[string](step, "claim"), "elsewhere")
	return "", err
}

// limitedClock is the world's clock with an end. A sleep that would pass the end cancels the sleeper's context.
type limitedClock struct {
	*world
	end  time.Time
	stop context.CancelFunc
}

func (s limitedClock) Sleep(ctx context.Context, wait time.Duration) error {
	if s.Now().Add(wait).After(s.end) {
		s.stop()
		return context.Canceled
	}
	return s.world.Sleep(ctx, wait)
}

func (s limitedClock) Branch() host.Clock { return s }

func schedulerStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	seconds, err := py.Float(text.Member[any](step, "scheduler"))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := *s.host
	h.Clock = limitedClock{s.world, s.world.Now().Add(host.Duration(seconds)), cancel}
	stop, err := background.StartScheduler(ctx, &h, tools.Features.Run)
	if err != nil {
		return "", err
	}
	<-ctx.Done()
	stop()
	return "", nil
}
