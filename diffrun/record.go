package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/recorder"
	"taidiff/diffrun/internal/recording"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record",
		Short: "Store cases and the reference's answers, for runs and tests without Python",
		Args:  cobra.NoArgs,
	}
	s := newSettings(cmd)
	s.addOnly(cmd)
	s.addGenerating(cmd)
	s.addJobs(cmd)
	s.sides.NoPort = true
	dir := cmd.Flags().String("to", "",
		"the `folder` of the recording (default "+project.DefaultRecording+", beside the project file)")
	check := cmd.Flags().Bool("check", false, "write nothing, and fail if the reference no longer gives the recorded answers")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("to") && *dir == "" {
			return errors.New("--to is empty; name a folder")
		}
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			p := launcher.Project
			if *dir == "" && p.Bundled {
				return errors.New("name the recording's folder with --to")
			}
			if *dir == "" {
				*dir = p.ShownPath(filepath.Join(p.Dir, project.DefaultRecording))
			}
			terminal := report.NewTerminal(cmd.OutOrStdout())
			job := recorder.Job{Launcher: launcher, Gate: g, Progress: terminal}
			if *check {
				return s.checkRecording(cmd, job, terminal, *dir)
			}
			return s.record(cmd, job, terminal, *dir)
		})
	}
	return cmd
}

func (s *settings) record(cmd *cobra.Command, job recorder.Job, terminal *report.Terminal, dir string) error {
	suites, err := s.selectSuites(job.Launcher.Project, job.Gate)
	if err != nil {
		return err
	}
	job.Options = s.run
	done, err := recorder.Record(cmd.Context(), job, suites, dir)
	terminal.Wipe()
	out := cmd.OutOrStdout()
	if unstable, ok := errors.AsType[*recorder.UnstableError](err); ok {
		say(out, "%v", unstable)
		return exitCode(report.ExitDiffers)
	}
	if err != nil {
		return fmt.Errorf("nothing was recorded: %w", err)
	}
	for _, counted := range done.Report.Suites {
		for _, why := range slices.Sorted(maps.Keys(counted.NotRunWhy)) {
			say(out, "no answer: %s, %d of %d cases: %s", counted.Name, counted.NotRunWhy[why], counted.Cases, why)
		}
	}
	if done.Faults > 0 {
		say(out, "note: the reference crashed or hung in %d cases, and no port can match those", done.Faults)
	}
	for _, note := range done.Report.Notes {
		say(out, "note: %s", note)
	}
	say(out, "recorded %d answers of %d suites in %s (%d KiB)", done.Report.Totals.Match, len(suites), dir, done.Bytes>>10+1)
	return nil
}

func (s *settings) checkRecording(cmd *cobra.Command, job recorder.Job, terminal *report.Terminal, dir string) error {
	p := job.Launcher.Project
	if err := s.openRecording(cmd, p, dir); err != nil {
		return err
	}
	suites, err := s.run.Recording.OwnSuites(s.run.Selection)
	if err != nil {
		return err
	}
	job.Options = s.run
	checked, err := recorder.Check(cmd.Context(), job, suites)
	terminal.Wipe()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	changed := 0
	for _, change := range checked.Changes {
		say(out, "CHANGED %s\n  cases   %d\n", change.Example, change.Cases)
		changed += change.Cases
	}
	stale := recorder.CheckFresh(cmd.Context(), job)
	switch {
	case changed > 0:
		say(out, "FAIL: the reference no longer gives %d of %d recorded answers; record again", changed, checked.Cases)
		return exitCode(report.ExitDiffers)
	case stale != nil:
		say(out, "FAIL: %v", stale)
		return exitCode(report.ExitDiffers)
	case checked.NotRun > 0:
		return fmt.Errorf("%d recorded cases need programs that are not on PATH; the other %d hold",
			checked.NotRun, checked.Cases)
	case checked.Cases == 0:
		return errors.New("no recorded answer was selected, so nothing was checked")
	}
	if err := s.run.Recording.CheckSources(p.Dir); err != nil {
		say(out, "note: `run --recorded` and `go test` will fail, as %v", err)
	}
	say(out, "PASS: the reference gives all %d recorded answers", checked.Cases)
	return nil
}

func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, printable.Lines(fmt.Sprintf(format, args...)))
}

func (s *settings) addRecorded(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.recorded, "recorded", "",
		"take the cases and the reference's answers from the recording in this `folder`")
}

// parseRecorded refuses the flags that need a reference which runs.
func (s *settings) parseRecorded(cmd *cobra.Command) error {
	flags := cmd.Flags()
	s.sides.Recorded = flags.Changed("recorded")
	if !s.sides.Recorded {
		return nil
	}
	if s.recorded == "" {
		return errors.New("--recorded is empty; name the folder that `diffrun record` wrote")
	}
	for _, name := range []string{"time", "corpus", "no-search", "cover", "min-cover"} {
		if flags.Changed(name) && cmd.Name() != "accept" {
			return fmt.Errorf("--%s needs the reference itself, and cannot go with --recorded", name)
		}
	}
	return nil
}

// useRecording puts the recording of --recorded in the reference's place.
func (s *settings) useRecording(cmd *cobra.Command, launcher *side.Launcher) error {
	if err := s.openRecording(cmd, launcher.Project, s.recorded); err != nil {
		return err
	}
	launcher.UseRecording(s.run.Recording)
	return s.run.Recording.CheckSources(launcher.Project.Dir)
}

// openRecording selects a recording's seeds and suites, unless the flags select some of them.
func (s *settings) openRecording(cmd *cobra.Command, p *project.Project, dir string) error {
	run := &s.run
	r, err := recording.Open(dir, p, run.Jobs+run.SpareJobs)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("seed") {
		run.Seed, run.LastSeed = r.Seed, r.LastSeed
	} else if run.Seed < r.Seed || run.LastSeed > r.LastSeed {
		return fmt.Errorf("--seed is %s, but %s has only the seeds %d to %d; record more", s.seeds, dir, r.Seed, r.LastSeed)
	}
	if len(run.Only) == 0 && !run.Replay {
		run.Only = r.Only
	}
	run.Recording = r
	return nil
}

// selectSuites returns the suites of a run, with the recording's cases if there is one.
func (s *settings) selectSuites(p *project.Project, g *gate.Gate) ([]suite.Suite, error) {
	suites, err := suite.Select(p, s.run.Selection, g.Agreeing())
	if err != nil || s.run.Recording == nil {
		return suites, err
	}
	return suites, s.run.Recording.Supply(suites, s.run.Cases)
}
