package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"taidiff/port/internal/background"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// timetable is a real vault with real locks, a driven clock and no model. oracle/adapter/schedules.py says
// what its jobs and steps mean.
type timetable struct {
	store *vault.Store
	log   []any
}

// schedulerTick takes jobs that are each [when, prompt], and ticks that are each [seconds before it, seconds of a run].
func schedulerTick(start int, jobs [][2]string, ticks [][2]float64) (any, error) {
	home, err := os.MkdirTemp("", "timetable")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	w := &world{now: time.Unix(int64(start), 0), ids: map[string]int{}}
	env := map[string]string{"TAI_HOME": home}
	h := &host.Host{Workspace: "/", Env: env, UI: w, Clock: w, IDs: w, Ports: &host.Ports{}}
	store, err := vault.Open(h, background.SchedulerID)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	t := timetable{store: store}
	for number, job := range jobs {
		when, prompt := job[0], job[1]
		due, err := text.FirstDue(when, start)
		if err == nil {
			err = t.store.AddSchedule(fmt.Sprint("job", number), when, prompt, "/", false, due)
		}
		if err != nil {
			t.log = append(t.log, err.Error())
		}
	}
	for _, tick := range ticks {
		if err := t.tick(host.Duration(tick[0]), host.Duration(tick[1])); err != nil {
			return nil, err
		}
	}
	schedules, schedulesErr := t.rows("SELECT * FROM schedules ORDER BY name")
	runs, runsErr := t.rows("SELECT * FROM schedule_runs ORDER BY seq")
	result := py.NewDict("log", t.log, "ui", w.shown, "schedules", schedules, "runs", runs)
	return result, errors.Join(schedulesErr, runsErr)
}

func (t *timetable) tick(wait, duration time.Duration) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if err := t.store.Host.Clock.Sleep(ctx, wait); err != nil {
		return err
	}
	runJob := func(ctx context.Context, h *host.Host, id, prompt string) (string, error) {
		err := h.Clock.Sleep(ctx, duration)
		switch prompt {
		case "fail":
			err = errors.New("it failed")
		case "die":
			cancel()
			err = ctx.Err()
		case "slow":
			err = t.secondScheduler(ctx)
		}
		return id + " did " + prompt, err
	}
	ran, err := background.SchedulerTick(ctx, t.store, runJob)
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
		running, err := background.ScheduleRunning(t.store.Host, job)
		if err != nil {
			return err
		}
		if running {
			busy = append(busy, job.Name)
		}
	}
	runJob := func(context.Context, *host.Host, string, string) (string, error) {
		return "by the second scheduler", nil
	}
	ran, err := background.SchedulerTick(ctx, t.store, runJob)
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
