package recorder

import (
	"context"
	"errors"
	"strings"

	"taidiff/diffrun/internal/recording"
	"taidiff/diffrun/internal/suite"
)

// CheckFresh fails if the project now has a suite, a case or a setting that the job's recording does not answer for.
// It starts no process.
func CheckFresh(ctx context.Context, job Job) error {
	p := job.Launcher.Project
	r, err := recording.Open(job.Recording.Dir, p, 1) // The job's own may have sought other cases.
	if err != nil {
		return err
	}
	selection := job.Selection
	if len(selection.Only) == 0 {
		selection.Only = r.Only
	}
	suites, err := suite.Select(p, selection, job.Gate.Agreeing())
	if err == nil {
		err = r.Supply(suites, nil)
	}
	if err == nil {
		err = r.Prepare(ctx, suites, job.Gate.Witnesses())
	}
	if err != nil {
		return err
	}
	var problems []string
	for _, s := range suites {
		problems = append(problems, r.Problems(s.Plan().Name)...)
	}
	if problems == nil {
		return nil
	}
	return errors.New(strings.Join(problems, "\n"))
}
