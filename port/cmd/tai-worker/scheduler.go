package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"taidiff/port/internal/background"
	"taidiff/port/internal/host"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

func formatTime(c *serve.Call) (any, error) {
	return text.FormatTime(c.Int("seconds")), nil
}

func parseDuration(c *serve.Call) (any, error) {
	return text.ParseDuration(c.Str("text"))
}

func firstDue(c *serve.Call) (any, error) {
	return text.FirstDue(c.Str("when"), c.Int("now"))
}

func nextDue(c *serve.Call) (any, error) {
	due, err := text.NextDue(c.Str("when"), c.Int("due"), c.Int("now"))
	if due == nil {
		return nil, err
	}
	return *due, err
}

// timetable is a real vault with real locks, a driven clock and no model. oracle/adapter/schedules.py says
// what its jobs and steps mean.
type timetable struct {
	store *vault.Store
	log   []any
}

func schedulerTick(c *serve.Call) (any, error) {
	start, jobs, moves := c.Int("start"), c.List("jobs"), c.List("steps")
	home, err := os.MkdirTemp("", "timetable")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	w := &world{now: float64(start), ids: map[string]int{}}
	h := &host.Host{Workspace: "/", Env: map[string]string{"TAI_HOME": home}, UI: w, Clock: w, IDs: w, Ports: &host.Ports{}}
	var t timetable
	if t.store, err = vault.Open(h, background.SchedulerID); err != nil {
		return nil, err
	}
	defer t.store.Close()
	for number, job := range jobs {
		when, prompt := py.Str(job.([]any)[0]), py.Str(job.([]any)[1])
		due, err := text.FirstDue(when, start)
		if err == nil {
			err = t.store.AddSchedule(fmt.Sprint("job", number), when, prompt, "/", false, due)
		}
		if err != nil {
			t.log = append(t.log, err.Error())
		}
	}
	for _, move := range moves {
		seconds, secondsErr := py.Float(move.([]any)[0])
		duration, durationErr := py.Float(move.([]any)[1])
		if err := errors.Join(secondsErr, durationErr, t.tick(seconds, duration)); err != nil {
			return nil, err
		}
	}
	schedules, schedulesErr := t.rows("SELECT * FROM schedules ORDER BY name")
	runs, runsErr := t.rows("SELECT * FROM schedule_runs ORDER BY seq")
	return py.NewDict("log", t.log, "ui", w.shown, "schedules", schedules, "runs", runs), errors.Join(schedulesErr, runsErr)
}

func (t *timetable) tick(seconds, duration float64) error {
	ctx, die := context.WithCancel(context.Background())
	defer die()
	if err := t.store.Host.Clock.Sleep(ctx, seconds); err != nil {
		return err
	}
	ran, err := background.SchedulerTick(ctx, t.store, func(ctx context.Context, h *host.Host, id, prompt string) (string, error) {
		err := h.Clock.Sleep(ctx, duration)
		switch prompt {
		case "fail":
			err = errors.New("it failed")
		case "die":
			die()
			err = ctx.Err()
		case "slow":
			err = t.secondScheduler(ctx)
		}
		return id + " did " + prompt, err
	})
	if ctx.Err() != nil {
		return nil
	}
	t.log = append(t.log, ran)
	return err
}

func (t *timetable) secondScheduler(ctx context.Context) error {
	jobs, err := t.store.ListSchedules()
	if err != nil {
		return err
	}
	var busy []string
	for _, job := range jobs {
		if running, err := background.ScheduleRunning(t.store.Host, job); err != nil {
			return err
		} else if running {
			busy = append(busy, job.Name)
		}
	}
	ran, err := background.SchedulerTick(ctx, t.store, func(context.Context, *host.Host, string, string) (string, error) {
		return "by the second scheduler", nil
	})
	t.log = append(t.log, busy, ran)
	return err
}

func (t *timetable) rows(query string) (plain []any, err error) {
	rows, err := t.store.Query(query)
	for _, row := range rows {
		for i, value := range row {
			if _, ok := value.(int64); ok {
				row[i] = row.Int(i)
			}
		}
		plain = append(plain, []any(row))
	}
	return plain, err
}
