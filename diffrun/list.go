package main

import (
	"fmt"
	"text/tabwriter"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"

	"github.com/spf13/cobra"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the suites and their numbers of cases", Args: cobra.NoArgs}
	s := newSettings(cmd)
	s.addOnly(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			suites, err := suite.Select(launcher.Project, s.run.Selection, g.Agreeing())
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, listed := range suites {
				plan := listed.Plan()
				fmt.Fprintf(table, "%s\t%s\t%d generated, %d fixed, %d saved\n",
					printable.Line(plan.Name), plan.Kind, plan.Generated, len(plan.Fixed), len(plan.Saved))
			}
			return table.Flush()
		})
	}
	return cmd
}
