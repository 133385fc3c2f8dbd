package background

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// SchedulerID is the agent id of a scheduler's own connection to the vault.
const SchedulerID = "scheduler"

const (
	defaultInterval = 5
	maxAttempts     = 3
	lost            = "lost"
)

// ScheduleRunning reports whether a job is claimed by a runner that is still alive.
func ScheduleRunning(h *host.Host, job vault.Schedule) (running bool, err error) {
	if job.Runner == "" {
		return false, nil
	}
	err = WithJobLock(h, job.Name, func(free bool) error { running = !free; return nil })
	return running, err
}

// noteScheduleResult ends a claimed run and sets the next time. A lost run stays due, until it has been lost
// too often.
func noteScheduleResult(store *vault.Store, job vault.Schedule, outcome, result string) (err error) {
	due := job.Due
	if outcome != lost || job.Attempts >= maxAttempts {
		if due, err = text.NextDue(job.Timing, *job.Due, int(store.Host.Clock.Now().Unix())); err != nil {
			return err
		}
	}
	if err := store.ReleaseSchedule(job, outcome, result, due); err != nil {
		return err
	}
	store.Host.UI.Note(fmt.Sprintf("schedule %s: %s: %s", job.Name, outcome, text.OneLine(store.Redact(result))))
	return nil
}

// watchSchedule sees a claimed job through and notes how it ended. If ctx ends first, the claim stays for the
// next scheduler to find.
func watchSchedule(ctx context.Context, store *vault.Store, job vault.Schedule, runner agent.Runner) error {
	answer, err := runJob(ctx, store.Host, job, runner)
	switch {
	case err == nil:
		return noteScheduleResult(store, job, "ok", answer)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return noteScheduleResult(store, job, "error", err.Error())
}

// runJob gives the job its own workspace and its own ports.
func runJob(ctx context.Context, h *host.Host, job vault.Schedule, runner agent.Runner) (_ string, err error) {
	if !ospath.IsDir(job.Workspace) {
		return "", fmt.Errorf("its workspace %s is gone", py.Repr(job.Workspace))
	}
	own := unattended(h, h.Approval.ApproveAll || job.Approved)
	own.Workspace, own.Env, own.Ports = job.Workspace, maps.Clone(h.Env), &host.Ports{Unwired: h.Ports.Unwired}
	if own.Env["TAI_HOME"], err = h.Home(); err != nil {
		return "", err
	}
	defer own.Ports.Close()
	return runner(ctx, own, job.Runner, job.Prompt)
}

// SchedulerTick runs each due job that nobody else is running, one after another, and gives their names.
// A job that cannot be locked or recorded holds up no other: the first such failure is given at the end.
func SchedulerTick(ctx context.Context, store *vault.Store, runner agent.Runner) (ran []string, failure error) {
	now := store.Host.Clock.Now()
	jobs, err := store.ListSchedules()
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if job.Due == nil || int64(*job.Due) > now.Unix() {
			break
		}
		err := WithJobLock(store.Host, job.Name, func(free bool) error {
			if !free {
				return nil
			}
			claimed, err := recoverAndClaim(store, job.Name)
			if claimed == nil {
				return err
			}
			ran = append(ran, job.Name)
			return watchSchedule(ctx, store, *claimed, runner)
		})
		if ctx.Err() != nil {
			return ran, context.Cause(ctx)
		}
		failure = cmp.Or(failure, err)
	}
	return ran, failure
}

// recoverAndClaim needs the job's lock, which proves that any earlier claim is dead.
func recoverAndClaim(store *vault.Store, name string) (*vault.Schedule, error) {
	abandoned, err := store.FindSchedule(name)
	if abandoned != nil && abandoned.Runner != "" {
		err = noteScheduleResult(store, *abandoned, lost, "its runner ended before it did")
	}
	if err != nil {
		return nil, err
	}
	return store.ClaimSchedule(name, store.Host.IDs.New(SchedulerID))
}

// RunSchedulerLoop ticks until ctx ends. A failure is shown once for as long as it lasts.
func RunSchedulerLoop(ctx context.Context, store *vault.Store, runner agent.Runner, interval time.Duration) error {
	shown := ""
	for {
		_, err := SchedulerTick(ctx, store, runner)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			shown = ""
		case err.Error() != shown:
			shown = err.Error()
			store.Host.UI.Note("scheduler: " + shown)
		}
		if err := store.Host.Clock.Sleep(ctx, interval); err != nil {
			return err
		}
	}
}

// TickInterval gives the time between ticks.
func TickInterval(h *host.Host) (time.Duration, error) {
	seconds, err := h.Setting("TAI_SCHEDULER_INTERVAL", defaultInterval)
	return time.Duration(seconds) * time.Second, err
}

// StartScheduler runs the loop on a goroutine, and gives what stops it. The chat's --yes does not extend to jobs.
func StartScheduler(ctx context.Context, h *host.Host, runner agent.Runner) (stop func(), err error) {
	interval, err := TickInterval(h)
	if err != nil {
		return nil, err
	}
	own := *h
	own.Approval, own.Clock = host.Approval{UI: quietUI{}}, h.Clock.Branch()
	store, err := vault.Open(&own, SchedulerID)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer store.Close()
		_ = RunSchedulerLoop(ctx, store, runner, interval) // it ends only by being stopped
	}()
	return func() { cancel(); <-done }, nil
}
