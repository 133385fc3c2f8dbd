package main

import (
	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/recorder"
	"taidiff/diffrun/internal/side"
)

// judgeCommand serves package porttest, which is its only caller.
func judgeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "judge", Hidden: true, Args: cobra.NoArgs}
	s := newSettings(cmd)
	s.sides.NoPort = true
	s.addRecorded(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			job := recorder.Job{Options: s.run, Launcher: launcher, Gate: g}
			return recorder.Judge(cmd.Context(), job, cmd.InOrStdin(), cmd.OutOrStdout())
		})
	}
	return cmd
}
