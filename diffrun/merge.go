package main

import (
	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/report"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Make one report from the output folders of a run's shards",
		Args:  cobra.MinimumNArgs(1),
	}
	out := cmd.Flags().String("out", "out", "the `folder` for the merged report")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		merged, err := report.Merge(dirs, *out)
		if err != nil {
			return err
		}
		return publish(cmd, report.NewTerminal(cmd.OutOrStdout()), merged, *out)
	}
	return cmd
}
