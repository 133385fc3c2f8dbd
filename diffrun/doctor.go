package main

import (
	"fmt"

	"taidiff/diffrun/internal/doctor"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/side"

	"github.com/spf13/cobra"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show what is bound, what is missing, and which tools are not listed yet",
		Long: "Doctor builds and starts both sides, and shows what a run could compare. " +
			"It calls none of the reference's functions. " +
			"It calls each of the port's once, and gives each agent one prompt.",
		Args: cobra.NoArgs,
	}
	s := newSettings(cmd)
	s.addOnly(cmd)
	cmd.Flags().BoolVar(&s.run.Strict, "strict", false, "fail if anything is missing, unfit or failing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withProject(cmd, func(launcher *side.Launcher, _ *gate.Gate) error {
			checkup, err := doctor.Check(cmd.Context(), launcher, s.run.Selection)
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), checkup)
			if gaps := checkup.Gaps(); s.run.Strict && gaps > 0 {
				return fmt.Errorf("--strict: %d missing, unfit or failing", gaps)
			}
			return nil
		})
	}
	return cmd
}
