package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
)

const maxJobs = 256

// settings is the flags that commands share.
type settings struct {
	engine.Options
	seeds, shard string
}

func newSettings(cmd *cobra.Command) *settings {
	s := &settings{Options: engine.Options{Cases: -1, Jobs: 1}, seeds: "1", shard: "0/1"}
	f := cmd.Flags()
	f.StringVar(&s.File, "project", "", "the project `file` (default ./diffrun.toml, else the bundled pair)")
	f.StringVar(&s.Reference, "reference", "", "a Python `file` in place of the project's reference module")
	f.StringVar(&s.Adapter, "adapter", "", "a Python `file` or package in place of the project's adapter")
	f.StringSliceVar(&s.Allow, "allow", nil, "let the reference use the `network`, write anywhere or start a subprocess")
	f.StringVar(&s.Python, "python", "", "the Python `program` (default python3)")
	f.StringVar(&s.Out, "out", "out", "the `folder` for reports")
	f.StringVar(&s.Seeds, "seeds", "", "the `folder` in which saved cases are read and written (default: the project's)")
	return s
}

func (s *settings) addOnly(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.Only, "only", nil, "only the suites that match this `glob`; several may be given")
}

// addRunning adds the flags of the commands that run cases.
func (s *settings) addRunning(cmd *cobra.Command) {
	s.addOnly(cmd)
	f := cmd.Flags()
	f.IntVar(&s.Jobs, "jobs", min(runtime.GOMAXPROCS(0), 16), "the `number` of pairs that run at once; if it is not given, a long run of conversations gets twice the default")
	f.StringVar(&s.shard, "shard", s.shard, "run only part `I/N` of the cases, with I from 0")
	f.BoolVar(&s.FailFast, "fail-fast", false, "stop at the first mismatch")
	f.BoolVar(&s.Keep, "keep", false, "leave both sides' files and requests in the output folder")
	f.BoolVar(&s.Strict, "strict", false, "fail if any case was not run")
	f.BoolVar(&s.Cover, "cover", false, "list the reference's lines that no compared case reached")
	f.Float64Var(&s.MinCover, "min-cover", 0, "fail if less than this `percent` of its lines was reached; implies --cover")
	f.StringSliceVar(&s.CoverOmit, "cover-omit", nil, "leave the files that match this `glob` out of the coverage")
}

// parseSeeds reads N or N-M. With --time, a single seed is the first of as many as there is time for.
func (s *settings) parseSeeds() error {
	first, last, isRange := strings.Cut(s.seeds, "-")
	var err error
	s.Seed, err = strconv.ParseUint(first, 10, 64)
	switch s.LastSeed = s.Seed; {
	case err == nil && isRange:
		s.LastSeed, err = strconv.ParseUint(last, 10, 64)
	case s.Time > 0:
		s.LastSeed = math.MaxUint64
	}
	if err != nil || s.LastSeed < s.Seed {
		return fmt.Errorf("--seed is %q; want a number from 0, or a rising range such as 1-50", s.seeds)
	}
	return nil
}

// session checks the flags, and calls use with the open project.
func (s *settings) session(cmd *cobra.Command, use func(*engine.Session) error) error {
	index, count, _ := strings.Cut(s.shard, "/")
	var errIndex, errCount, err error
	s.Shard, errIndex = strconv.Atoi(index)
	s.Shards, errCount = strconv.Atoi(count)
	switch {
	case errIndex != nil || errCount != nil || s.Shard < 0 || s.Shard >= s.Shards:
		return fmt.Errorf("--shard is %q; want I/N with I from 0 to N-1, such as 0/4", s.shard)
	case s.Jobs < 1 || s.Jobs > maxJobs:
		return fmt.Errorf("--jobs is %d; want 1 to %d", s.Jobs, maxJobs)
	case cmd.Flags().Changed("cases") && s.Cases < 0:
		return fmt.Errorf("--cases is %d; want 0 or more", s.Cases)
	case !(s.MinCover >= 0 && s.MinCover <= 100):
		return fmt.Errorf("--min-cover is %g; want a percentage from 0 to 100", s.MinCover)
	case s.Time < 0:
		return fmt.Errorf("--time is %v; want a duration such as 10m", s.Time)
	}
	if err := s.parseSeeds(); err != nil {
		return err
	}
	if !cmd.Flags().Changed("jobs") {
		s.SpareJobs = s.Jobs
	}
	s.Cover = s.Cover || s.MinCover > 0
	s.Command = []string{os.Args[0], "replay"}
	for _, name := range []string{"project", "reference", "adapter", "python"} {
		if flag := cmd.Flags().Lookup(name); flag.Value.String() != "" {
			s.Command = append(s.Command, "--"+name, flag.Value.String())
		}
	}
	if len(s.Allow) > 0 {
		s.Command = append(s.Command, "--allow", strings.Join(s.Allow, ","))
	}
	if s.Out, err = filepath.Abs(s.Out); err != nil {
		return err
	}
	session, err := engine.Open(s.Options)
	if err != nil {
		return err
	}
	err = use(session)
	if cleanup := session.Close(); cleanup != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "diffrun: could not clean up:", cleanup)
	}
	return err
}
