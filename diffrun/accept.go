package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

func acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept CASE... --reason TEXT",
		Short: "Accept the difference that a saved case shows",
		Long: "Accept adds a rule that is as narrow as the case's finding. " +
			"Runs then count that difference as accepted, and fail once the case stops showing it.",
		Args: cobra.MinimumNArgs(1),
	}
	s := newSettings(cmd)
	reason := cmd.Flags().String("reason", "", "why the difference may stay")
	todo := cmd.Flags().Bool("todo", false, "the port should be mended some day")
	cmd.Flags().Bool("intended", false, "the port is meant to differ (the default)")
	cmd.MarkFlagsMutuallyExclusive("todo", "intended")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if strings.TrimSpace(*reason) == "" {
			return errors.New(`a rule needs a reason: add --reason "..."`)
		}
		request := gate.Request{Kind: gate.Intended, Reason: *reason}
		if *todo {
			request.Kind = gate.Todo
		}
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			if err := launcher.Prepare(cmd.Context()); err != nil {
				return err
			}
			for _, path := range paths {
				done, err := acceptCase(cmd.Context(), launcher, g, path, request)
				if err != nil {
					return err
				}
				printAcceptance(cmd.OutOrStdout(), done, path, launcher.Project.Rules)
			}
			return nil
		})
	}
	return cmd
}

func acceptCase(ctx context.Context, l *side.Launcher, g *gate.Gate, path string, r gate.Request) (gate.Acceptance, error) {
	var err error
	r.Record, err = cases.Load(path)
	if err != nil {
		return gate.Acceptance{}, err
	}
	r.Suite, err = suite.ForCase(l.Project, r.Record.Case)
	if err != nil {
		return gate.Acceptance{}, err
	}
	if err := suite.Prepare(ctx, []suite.Suite{r.Suite}, l.Pair(0).Side(compare.Ref)); err != nil {
		return gate.Acceptance{}, err
	}
	r.Run = suite.On(ctx, r.Suite, l.Pair(0))
	r.CheckStable = triage.NewExaminer(r.Suite, g, r.Run).CheckStable
	return g.Accept(r)
}

func printAcceptance(out io.Writer, done gate.Acceptance, path, rulesFile string) {
	say := func(format string, args ...any) { fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...))) }
	for _, r := range done.Added {
		say("accepted as %s in %s: %s, %s %s: %s", r.Kind, rulesFile, r.Suite, r.Channel, r.Place, r.Way)
	}
	for _, d := range done.Left {
		say("not accepted, as it is another finding: %s %s: %s", d.Channel, d.Path, d.Way)
	}
	if len(done.Added) == 0 {
		say("%s is accepted already", path)
	}
}
