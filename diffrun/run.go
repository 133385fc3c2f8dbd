package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Compare the two sides on saved, fixed and generated cases",
		Args:  cobra.NoArgs,
	}
	s := newSettings(cmd)
	s.addRunning(cmd)
	s.addGenerating(cmd)
	f := cmd.Flags()
	f.DurationVar(&s.run.Time, "time", 0, "go on with the next seeds for this `long`, such as 10m")
	f.BoolVar(&s.run.NoShrink, "no-shrink", false, "save each finding's case as it is")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.runSuites(cmd, func(p *project.Project, g *gate.Gate) ([]suite.Suite, error) {
			return s.selectSuites(p, g)
		})
	}
	return cmd
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay PATH...",
		Short: "Run saved cases or scripts, from files or folders",
		Args:  cobra.MinimumNArgs(1),
	}
	s := newSettings(cmd)
	s.addRunning(cmd)
	s.run.Replay = true
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if slices.Contains(paths, "") { // An unset variable must not stand for the current folder.
			return errors.New("the path of a case is empty; name a saved case, a script or a folder of them")
		}
		return s.runSuites(cmd, func(p *project.Project, _ *gate.Gate) ([]suite.Suite, error) {
			return suite.FromFiles(p, s.run.Selection, paths)
		})
	}
	return cmd
}

// runSuites runs the suites that choose returns, prints and writes the report, and returns its exit code.
func (s *settings) runSuites(cmd *cobra.Command, choose func(*project.Project, *gate.Gate) ([]suite.Suite, error)) error {
	// An earlier run's report must not pass for this one's.
	if err := report.Clear(s.run.Out); err != nil {
		return fmt.Errorf("%w; choose another folder with --out", err)
	}
	return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
		if err := os.MkdirAll(s.run.Out, 0o755); err != nil {
			return fmt.Errorf("%w; choose another folder with --out", err)
		}
		suites, err := choose(launcher.Project, g)
		if err != nil {
			return err
		}
		terminal := report.NewTerminal(cmd.OutOrStdout())
		return publish(cmd, terminal, engine.Run(cmd.Context(), s.run, launcher, g, suites, terminal), s.run.Out)
	})
}

// publish writes and prints a report, and returns its exit code.
func publish(cmd *cobra.Command, terminal *report.Terminal, r *report.Report, out string) error {
	err := r.Write(out)
	terminal.Report(r, cmd.ErrOrStderr())
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return exitCode(r.Exit())
}
