package vault

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"taidiff/port/py"
)

// Schedule is a prompt to answer later.
type Schedule struct {
	Name, Timing, Prompt, Workspace string

	Approved bool   // the user approved all that its runs do
	Due      *int   // nil once a job that runs once has run
	Runner   string // the id of the agent that has claimed it, if one has
	Attempts int    // claims for this due time
}

// ScheduleRun is how one run of a job ended.
type ScheduleRun struct {
	At              time.Time
	Outcome, Result string
}

func scheduleOf(row Row) Schedule {
	job := Schedule{row.Str(0), row.Str(1), row.Str(2), row.Str(3), row.Int(4) != 0, nil, row.Str(6), row.Int(7)}
	if row[5] != nil {
		job.Due = new(row.Int(5))
	}
	return job
}

func firstSchedule(rows []Row, err error) (*Schedule, error) {
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return new(scheduleOf(rows[0])), nil
}

// AddSchedule refuses a name that is taken. The path is kept as it is, even if it holds a secret: the job has
// to run there.
func (s *Store) AddSchedule(name, timing, prompt, workspace string, approved bool, due int) error {
	return s.change("add_schedule", fields{&name, &timing, &prompt, workspace, approved, due}, func(tx *transaction) error {
		rows, err := tx.run("INSERT INTO schedules VALUES (?, ?, ?, ?, ?, ?, '', 0) ON CONFLICT DO NOTHING RETURNING name",
			name, timing, prompt, workspace, approved, due)
		if err == nil && len(rows) == 0 {
			return fmt.Errorf("a schedule is already named %s; unschedule it, or choose another name", py.Repr(name))
		}
		return err
	})
}

// RemoveSchedule removes a job and its runs.
func (s *Store) RemoveSchedule(name string) error {
	return s.change("remove_schedule", fields{name}, func(tx *transaction) error {
		if _, err := tx.run("DELETE FROM schedules WHERE name = ?", name); err != nil {
			return err
		}
		_, err := tx.run("DELETE FROM schedule_runs WHERE name = ?", name)
		return err
	})
}

// ListSchedules gives every job, the soonest first and those that are done last.
func (s *Store) ListSchedules() (jobs []Schedule, err error) {
	rows, err := s.Query("SELECT * FROM schedules ORDER BY due NULLS LAST, name")
	for _, row := range rows {
		jobs = append(jobs, scheduleOf(row))
	}
	return jobs, err
}

// FindSchedule gives nil if no job has that name.
func (s *Store) FindSchedule(name string) (*Schedule, error) {
	return firstSchedule(s.Query("SELECT * FROM schedules WHERE name = ?", name))
}

// RequireSchedule fails, with the names that there are, if no job has that name.
func (s *Store) RequireSchedule(name string) (Schedule, error) {
	jobs, err := s.ListSchedules()
	if err != nil {
		return Schedule{}, err
	}
	var known []string
	for _, job := range jobs {
		if job.Name == name {
			return job, nil
		}
		known = append(known, job.Name)
	}
	return Schedule{}, fmt.Errorf("no schedule is named %s; known: %s",
		py.Repr(name), cmp.Or(strings.Join(known, ", "), "none"))
}

// ClaimSchedule marks a job as started and gives it, if it is still there and due.
func (s *Store) ClaimSchedule(name, runner string) (*Schedule, error) {
	var rows []Row
	err := s.change("claim_schedule", fields{runner, name}, func(tx *transaction) (err error) {
		rows, err = tx.run("UPDATE schedules SET runner = ?, attempts = attempts + 1 WHERE name = ? AND due <= ? RETURNING *",
			runner, name, tx.now)
		return err
	})
	return firstSchedule(rows, err)
}

// ReleaseSchedule records the end of a claimed run, unless the job was removed meanwhile.
func (s *Store) ReleaseSchedule(job Schedule, outcome, result string, due *int) error {
	var next any
	if due != nil {
		next = *due
	}
	about := fields{job.Name, *job.Due, job.Runner, outcome, &result, next}
	return s.change("release_schedule", about, func(tx *transaction) error {
		rows, err := tx.run("UPDATE schedules SET runner = '', attempts = iif(due = ?, attempts, 0), due = ?"+
			" WHERE name = ? AND runner = ? RETURNING name", next, next, job.Name, job.Runner)
		if len(rows) > 0 {
			_, err = tx.append("schedule_runs", job.Name, *job.Due, job.Runner, outcome, result)
		}
		return err
	})
}

// RecentRuns gives a job's latest runs, the newest first.
func (s *Store) RecentRuns(name string, count int) (runs []ScheduleRun, err error) {
	rows, err := s.Query("SELECT at, outcome, result FROM schedule_runs WHERE name = ? ORDER BY seq DESC LIMIT ?",
		name, count)
	for _, row := range rows {
		runs = append(runs, ScheduleRun{row.Time(0), row.Str(1), row.Str(2)})
	}
	return runs, err
}
