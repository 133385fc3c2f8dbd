package main

import (
	"fmt"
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
	shard string
}

func newSettings(cmd *cobra.Command) *settings {
	s := &settings{Options: engine.Options{Seed: 1, Cases: -1, Jobs: 1}, shard: "0/1"}
	f := cmd.Flags()
	f.StringVar(&s.File, "project", "", "the project `file` (default ./diffrun.toml, else the bundled pair)")
	f.StringVar(&s.Reference, "reference", "", "a Python `file` in place of the project's reference module")
	f.StringVar(&s.Adapter, "adapter", "", "a Python `file` or package in place of the project's adapter")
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
	f.IntVar(&s.Jobs, "jobs", min(runtime.GOMAXPROCS(0), 16), "the `number` of pairs that run at once")
	f.StringVar(&s.shard, "shard", s.shard, "run only part `I/N` of the cases, with I from 0")
	f.BoolVar(&s.FailFast, "fail-fast", false, "stop at the first mismatch")
	f.BoolVar(&s.Keep, "keep", false, "leave both sides' files and requests in the output folder")
	f.BoolVar(&s.Strict, "strict", false, "fail if any case was not run")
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
	}
	s.Command = []string{os.Args[0], "replay"}
	for _, name := range []string{"project", "reference", "adapter", "python"} {
		if flag := cmd.Flags().Lookup(name); flag.Value.String() != "" {
			s.Command = append(s.Command, "--"+name, flag.Value.String())
		}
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
