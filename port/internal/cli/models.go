package cli

import (
	"github.com/spf13/cobra"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
)

func modelsCommand(h *host.Host, out *output) *cobra.Command {
	return &cobra.Command{
		Use:   "update-models",
		Short: "fetch and show the server's list of models",
		RunE: func(command *cobra.Command, words []string) error {
			if len(words) > 0 {
				return exitError{exitUsage, "update-models takes no arguments"}
			}
			report, err := agent.UpdateModels(command.Context(), h)
			if err == nil {
				out.print(text.Printable(report) + "\n")
			}
			return err
		},
	}
}
