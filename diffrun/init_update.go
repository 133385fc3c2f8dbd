package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/scaffold"
)

// addUpdateFlag gives init the flag --update, with which it renews a worker's copy of port/py and does nothing else.
func addUpdateFlag(cmd *cobra.Command, plan *scaffold.Plan) {
	update := cmd.Flags().Bool("update", false, "only renew the worker's copy of port/py; takes no FILE.py")
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !*update {
			return checkArgs(cmd, args)
		}
		if len(args) > 0 {
			return errors.New("--update takes no file; name the worker's folder with --worker")
		}
		return nil
	}
	writeProject := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*update {
			return writeProject(cmd, args)
		}
		changed, err := scaffold.Update(cmp.Or(plan.Worker, filepath.Join(filepath.Dir(plan.File), "worker")))
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "the worker's copy of port/py is up to date; files changed: %d\n", changed)
		return nil
	}
}
