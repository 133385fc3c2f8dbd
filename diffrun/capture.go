package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/capture"
	"taidiff/diffrun/internal/printable"
)

func captureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capture --upstream URL --to FILE -- COMMAND...",
		Short: "Run an agent once against its real model, and write the exchange as a script",
		Long: "Capture runs the command in this folder, with your environment, and sends its model requests through " +
			"a recording proxy. The script holds the prompts, the replies and the files that the folder began with. " +
			"Keys are left out.",
	}
	var o capture.Options
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&o.Upstream, "upstream", "", "the base `URL` that the agent would otherwise use")
	cmd.Flags().StringVar(&o.To, "to", "", "the script to write: a new .toml or .json `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.Upstream == "" || o.To == "" || len(args) == 0 {
			return errors.New("capture needs --upstream URL, --to FILE, and a command after --")
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		o.Argv, o.Dir = args, dir
		o.Stdin, o.Stdout, o.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		result, err := capture.Run(cmd.Context(), o)
		if err != nil {
			return err
		}
		// The agent's own output has stdout to itself.
		for _, note := range result.Notes {
			fmt.Fprintln(o.Stderr, "note:", printable.Line(note))
		}
		fmt.Fprintf(o.Stderr, "wrote %s (turns: %d, replies: %d, files: %d); read it before you share or replay it\n",
			printable.Line(o.To), result.Turns, result.Replies, result.Files)
		return nil
	}
	return cmd
}
