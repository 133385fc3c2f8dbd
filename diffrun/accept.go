package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/finding"
	"taidiff/diffrun/internal/report"
)

func init() { commands = append(commands, acceptCommand) }

func acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "accept CASE... --reason TEXT", Short: "Accept the difference that a saved case shows", Args: cobra.MinimumNArgs(1),
		Long: "Accept adds a rule that is as narrow as the case's finding. Runs then count that difference as accepted, " +
			"and fail once the case stops showing it.",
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
		kind := finding.Intended
		if *todo {
			kind = finding.Todo
		}
		return s.session(cmd, func(session *engine.Session) error {
			if err := session.Prepare(cmd.Context()); err != nil {
				return err
			}
			say := func(format string, args ...any) {
				fmt.Fprintln(cmd.OutOrStdout(), report.Escape(fmt.Sprintf(format, args...)))
			}
			for _, path := range paths {
				done, err := session.Accept(cmd.Context(), path, kind, *reason)
				if err != nil {
					return err
				}
				for _, r := range done.Added {
					say("accepted as %s in %s: %s, %s %s: %s", kind, session.Project.Rules, r.Suite, r.Channel, r.Place, r.Way)
				}
				for _, d := range done.Left {
					say("not accepted, as it is another finding: %s %s: %s", d.Channel, d.Path, d.Way)
				}
				if len(done.Added) == 0 {
					say("%s is accepted already", path)
				}
			}
			return nil
		})
	}
	return cmd
}
