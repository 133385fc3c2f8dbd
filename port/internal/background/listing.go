package background

import (
	"fmt"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
)

const runsShown = 5

// DescribeSchedules gives the time and a line for each job. Both listings redact, since a row may be older than a secret.
func DescribeSchedules(store *vault.Store) (string, error) {
	jobs, err := store.ListSchedules()
	if err != nil {
		return "", err
	}
	lines := []string{"It is " + text.FormatTime(int(store.Host.Clock.Now().Unix())) + "."}
	for _, job := range jobs {
		line, err := heading(store, job)
		if err != nil {
			return "", err
		}
		lines = append(lines, line+": "+text.OneLine(store.Redact(job.Prompt)))
	}
	if len(jobs) == 0 {
		lines = append(lines, "No schedules.")
	}
	return strings.Join(lines, "\n"), nil
}

// DescribeSchedule gives one job whole, with its latest results.
func DescribeSchedule(store *vault.Store, name string) (string, error) {
	job, err := store.RequireSchedule(name)
	if err != nil {
		return "", err
	}
	first, err := heading(store, job)
	if err != nil {
		return "", err
	}
	lines := []string{first, "Workspace: " + job.Workspace, "Prompt: " + job.Prompt}
	runs, err := store.RecentRuns(name, runsShown)
	for _, run := range runs {
		lines = append(lines, fmt.Sprintf("%s %s: %s", text.FormatTime(int(run.At.Unix())), run.Outcome, run.Result))
	}
	return store.Redact(strings.Join(lines, "\n")), err
}

func heading(store *vault.Store, job vault.Schedule) (string, error) {
	name := job.Name + " (" + job.Timing
	if job.Approved {
		name += ", approved"
	}
	if job.Due == nil {
		return name + ") done", nil
	}
	if running, err := ScheduleRunning(store.Host, job); running || err != nil {
		return name + ") running", err
	}
	return name + ") due " + text.FormatTime(*job.Due), nil
}
