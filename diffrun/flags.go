package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/side"
)

const (
	maxJobs        = 256
	maxDefaultJobs = 16
)

// settings holds the flags that commands share.
type settings struct {
	sides side.Options
	run   engine.Options
	// These are parsed into run.
	seeds, shard string
	cases        int
	recorded     string
}

func newSettings(cmd *cobra.Command) *settings {
	s := &settings{seeds: "1", shard: "0/1"}
	s.run.Jobs = 1
	f := cmd.Flags()
	f.StringVar(&s.sides.File, "project", "", "the project `file` (default ./diffrun.toml, else the bundled pair)")
	f.StringVar(&s.sides.Reference, "reference", "", "a Python `file` in place of the project's reference module")
	f.StringVar(&s.sides.Adapter, "adapter", "", "a Python `file` or package in place of the project's adapter")
	f.StringSliceVar(&s.sides.Allow, "allow", nil,
		"let the reference use the `network`, write anywhere or start a subprocess")
	f.StringVar(&s.sides.Python, "python", "", "the Python `program` (default python3)")
	f.StringVar(&s.run.Out, "out", "out", "the `folder` for reports")
	f.StringVar(&s.sides.Seeds, "seeds", "",
		"the `folder` in which saved cases are read and written (default: the project's)")
	return s
}

func (s *settings) addOnly(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.run.Only, "only", nil, "only the suites that match this `glob`; several may be given")
}

func (s *settings) addJobs(cmd *cobra.Command) {
	cmd.Flags().IntVar(&s.run.Jobs, "jobs", min(runtime.GOMAXPROCS(0), maxDefaultJobs),
		"the `number` of pairs that run at once; if it is not given, a long run of conversations gets twice the default")
}

// addGenerating adds the flags that say which cases are generated.
func (s *settings) addGenerating(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&s.seeds, "seed", s.seeds, "the `number` from which cases are generated, or a range such as 1-50")
	f.BoolVar(&s.run.NoSearch, "no-search", false, "draw cases from the specs alone, without tracing the reference")
	f.StringVar((*string)(&s.run.Corpus), "corpus", "",
		"a `folder` from which the search starts, and in which it keeps its inputs")
	f.IntVar(&s.cases, "cases", 0, "the `number` of generated cases in each suite")
	f.Lookup("cases").DefValue = "the project's"
}

// addRunning adds the flags of the commands that run cases.
func (s *settings) addRunning(cmd *cobra.Command) {
	s.addOnly(cmd)
	s.addJobs(cmd)
	s.addRecorded(cmd)
	f := cmd.Flags()
	f.StringVar(&s.shard, "shard", s.shard, "run only part `I/N` of the cases, with I from 0")
	f.StringVar(&s.sides.Baseline, "baseline", "",
		"fail only on differences that the port did not have at this git `revision`")
	f.DurationVar(&s.run.Examine, "examine", 0, "spend at most this `long` on telling causes apart and shrinking")
	f.Lookup("examine").DefValue = "twice the run's time, and at least 5s"
	f.BoolVar(&s.run.FailFast, "fail-fast", false, "stop at the first mismatch")
	f.BoolVar(&s.run.Keep, "keep", false, "leave both sides' files and requests in the output folder")
	f.BoolVar(&s.run.Strict, "strict", false, "fail if any case was not run")
	f.BoolVar(&s.run.Cover, "cover", false, "list the reference's lines that no compared case reached")
	f.Float64Var(&s.run.MinCover, "min-cover", 0,
		"fail if less than this `percent` of its lines was reached; implies --cover")
	f.StringSliceVar(&s.run.CoverOmit, "cover-omit", nil, "leave the files that match this `glob` out of the coverage")
}

// withProject checks the flags, and calls use with the project's sides and its gate.
func (s *settings) withProject(cmd *cobra.Command, use func(*side.Launcher, *gate.Gate) error) error {
	if err := s.parse(cmd); err != nil {
		return err
	}
	launcher, err := side.Open(s.sides)
	if err != nil {
		return err
	}
	defer func() {
		if err := launcher.Close(); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "diffrun: could not clean up:", err)
		}
	}()
	g, err := gate.Open(launcher.Project)
	if err != nil {
		return err
	}
	if s.sides.Recorded {
		if err := s.useRecording(cmd, launcher); err != nil {
			return err
		}
	}
	return use(launcher, g)
}

// parse checks the flags, and fills in the options that follow from them.
func (s *settings) parse(cmd *cobra.Command) error {
	run := &s.run
	if err := s.parseShard(); err != nil {
		return err
	}
	switch {
	case run.Jobs < 1 || run.Jobs > maxJobs:
		return fmt.Errorf("--jobs is %d; want 1 to %d", run.Jobs, maxJobs)
	case s.cases < 0:
		return fmt.Errorf("--cases is %d; want 0 or more", s.cases)
	case !(run.MinCover >= 0 && run.MinCover <= 100):
		return fmt.Errorf("--min-cover is %g; want a percentage from 0 to 100", run.MinCover)
	case cmd.Flags().Changed("baseline") && s.sides.Baseline == "":
		return errors.New("--baseline is empty; name a git revision, such as origin/main")
	case run.Examine < 0:
		return fmt.Errorf("--examine is %v; want a duration such as 5m", run.Examine)
	case run.Time < 0:
		return fmt.Errorf("--time is %v; want a duration such as 10m", run.Time)
	}
	if err := cmp.Or(s.parseSeeds(), s.parseRecorded(cmd)); err != nil {
		return err
	}
	if cmd.Flags().Changed("cases") {
		run.Cases = &s.cases
	}
	if !cmd.Flags().Changed("jobs") {
		run.SpareJobs = run.Jobs
	}
	run.Cover = run.Cover || run.MinCover > 0
	run.ReplayCommand = s.replayCommand(cmd)
	var err error
	run.Out, err = filepath.Abs(run.Out)
	s.sides.Out = run.Out
	s.sides.Cover = run.Cover
	return err
}

func (s *settings) parseShard() error {
	index, count, _ := strings.Cut(s.shard, "/")
	var errIndex, errCount error
	s.run.Shard, errIndex = strconv.Atoi(index)
	s.run.Shards, errCount = strconv.Atoi(count)
	if errIndex != nil || errCount != nil || s.run.Shard < 0 || s.run.Shard >= s.run.Shards {
		return fmt.Errorf("--shard is %q; want I/N with I from 0 to N-1, such as 0/4", s.shard)
	}
	return nil
}

// parseSeeds reads N or N-M. With --time, a single seed is the first of as many as there is time for.
func (s *settings) parseSeeds() error {
	run := &s.run
	first, last, isRange := strings.Cut(s.seeds, "-")
	var err error
	run.Seed, err = strconv.ParseUint(first, 10, 64)
	run.LastSeed = run.Seed
	if err == nil && isRange {
		run.LastSeed, err = strconv.ParseUint(last, 10, 64)
	} else if run.Time > 0 {
		run.LastSeed = math.MaxUint64
	}
	if err != nil || run.LastSeed < run.Seed {
		return fmt.Errorf("--seed is %q; want a number from 0, or a rising range such as 1-50", s.seeds)
	}
	return nil
}

// replayCommand returns the command line that replays a case on the same two sides.
func (s *settings) replayCommand(cmd *cobra.Command) []string {
	argv := []string{os.Args[0], "replay"}
	for _, name := range []string{"project", "reference", "adapter", "python"} {
		if value := cmd.Flags().Lookup(name).Value.String(); value != "" {
			argv = append(argv, "--"+name, value)
		}
	}
	if s.recorded != "" {
		argv = append(argv, "--recorded", s.recorded)
	}
	if s.sides.Baseline != "" {
		argv = append(argv, "--baseline", s.sides.Baseline)
	}
	if len(s.sides.Allow) > 0 {
		argv = append(argv, "--allow", strings.Join(s.sides.Allow, ","))
	}
	return argv
}
