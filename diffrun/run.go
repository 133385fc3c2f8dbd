package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/report"
)

func init() { commands = append(commands, runCommand, replayCommand) }

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run", Short: "Compare the two sides on saved, fixed and generated cases", Args: cobra.NoArgs}
	s := newSettings(cmd)
	s.addRunning(cmd)
	cmd.Flags().StringVar(&s.seeds, "seed", s.seeds, "the `number` from which cases are generated, or a range such as 1-50")
	cmd.Flags().DurationVar(&s.Time, "time", 0, "go on with the next seeds for this `long`, such as 10m")
	cmd.Flags().BoolVar(&s.NoShrink, "no-shrink", false, "save each finding's case as it is")
	cmd.Flags().IntVar(&s.Cases, "cases", -1, "the `number` of generated cases in each suite")
	cmd.Flags().Lookup("cases").DefValue = "the project's"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.reported(cmd, func(session *engine.Session, t *report.Terminal) (*report.Report, error) {
			return session.Run(cmd.Context(), t)
		})
	}
	return cmd
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "replay PATH...", Short: "Run saved cases or scripts, from files or folders", Args: cobra.MinimumNArgs(1)}
	s := newSettings(cmd)
	s.addRunning(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if slices.Contains(paths, "") { // An unset variable must not stand for the current folder.
			return errors.New("the path of a case is empty; name a saved case, a script or a folder of them")
		}
		return s.reported(cmd, func(session *engine.Session, t *report.Terminal) (*report.Report, error) {
			return session.Replay(cmd.Context(), paths, t)
		})
	}
	return cmd
}

// reported runs cases, prints and writes the report, and returns its exit code.
func (s *settings) reported(cmd *cobra.Command, run func(*engine.Session, *report.Terminal) (*report.Report, error)) error {
	// An earlier run's report must not pass for this one's.
	if err := report.Clear(s.Out); err != nil {
		return fmt.Errorf("%w; choose another folder with --out", err)
	}
	return s.session(cmd, func(session *engine.Session) error {
		if err := os.MkdirAll(s.Out, 0o755); err != nil {
			return fmt.Errorf("%w; choose another folder with --out", err)
		}
		terminal := report.NewTerminal(cmd.OutOrStdout())
		r, err := run(session, terminal)
		if err != nil {
			return err
		}
		return publish(cmd, terminal, r, s.Out)
	})
}

// publish writes and prints a report, and returns its exit code.
func publish(cmd *cobra.Command, terminal *report.Terminal, r *report.Report, out string) error {
	err := r.Write(out)
	if terminal.Report(r, cmd.ErrOrStderr()); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return exitCode(r.Exit())
}
