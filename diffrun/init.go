package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/scaffold"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "init FILE.py [FUNCTION...]", Short: "Write a first project file and a Go worker for a Python file", Args: cobra.MinimumNArgs(1),
		Long: "Init imports the file, and writes a project file from its signatures and a Go worker to fill in. Each function " +
			"is commented out unless it is named, since a run really calls it. Init never overwrites a file.",
	}
	var plan scaffold.Plan
	f := cmd.Flags()
	f.StringVar(&plan.File, "project", project.DefaultFile, "the project `file` to write")
	f.StringVar(&plan.Worker, "worker", "", "the `folder` for the Go worker (default: worker, beside the project file)")
	f.StringVar(&plan.Python, "python", "", "the Python `program` (default python3)")
	f.StringSliceVar(&plan.Allow, "allow", nil, "what the file may do, even while it is imported: `network`, write or subprocess")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan.Module, plan.Worker = args[0], cmp.Or(plan.Worker, filepath.Join(filepath.Dir(plan.File), "worker"))
		file, stubs := plan.File, filepath.Join(plan.Worker, "functions.go")
		if err := scaffold.Init(cmd.Context(), &plan, args[1:]); err != nil {
			return err
		}
		run := "diffrun run"
		if file != project.DefaultFile {
			run += " --project " + file
		}
		chosen := len(slices.DeleteFunc(slices.Clone(plan.Functions), func(f scaffold.Function) bool { return !f.Chosen }))
		fmt.Fprintln(cmd.OutOrStdout(), printable.Lines(fmt.Sprintf(
			"wrote %s: %d of %d functions and constants are compared; uncomment others there\n"+
				"wrote %s: each answers unbound until you fill it in\nthen: %s", file, chosen, len(plan.Functions), stubs, run)))
		return nil
	}
	addUpdateFlag(cmd, &plan)
	return cmd
}
