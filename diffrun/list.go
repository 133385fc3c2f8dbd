package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/report"
)

func init() { commands = append(commands, listCommand) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the suites and their numbers of cases", Args: cobra.NoArgs}
	s := newSettings(cmd)
	s.addOnly(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.session(cmd, func(session *engine.Session) error {
			suites, err := session.List()
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, su := range suites {
				fmt.Fprintf(table, "%s\t%s\t%d generated, %d fixed, %d saved\n", report.Escape(su.Name), su.Kind, su.Generated, su.Fixed, su.Saved)
			}
			return table.Flush()
		})
	}
	return cmd
}
