package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
)

func init() { commands = append(commands, doctorCommand) }

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Show what is bound, what is missing, and which tools are not listed yet", Args: cobra.NoArgs,
		Long: "Doctor builds and starts both sides, and shows what a run could compare. It calls none of the reference's " +
			"functions. It calls each of the port's once, and gives each agent one prompt.",
	}
	s := newSettings(cmd)
	s.addOnly(cmd)
	cmd.Flags().BoolVar(&s.Strict, "strict", false, "fail if anything is missing, unfit or failing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.session(cmd, func(session *engine.Session) error {
			checkup, err := session.Checkup(cmd.Context())
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), checkup)
			if gaps := checkup.Gaps(); s.Strict && gaps > 0 {
				return fmt.Errorf("--strict: %d missing, unfit or failing", gaps)
			}
			return nil
		})
	}
	return cmd
}
