package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/scaffold"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init FILE.py [NAME...]",
		Short: "Write a first project file and a Go worker for a Python file or package",
		Long: "Init imports the file, or each module of a package's folder. It writes a project file from the signatures " +
			"and bodies, and a Go worker to fill in. Each function, class and constant is commented out unless it is " +
			"named, since a run really calls it. Init never overwrites a file.",
		Args: cobra.MinimumNArgs(1),
	}
	var plan scaffold.Plan
	f := cmd.Flags()
	f.StringVar(&plan.File, "project", project.DefaultFile, "the project `file` to write")
	f.StringVar(&plan.Worker, "worker", "", "the `folder` for the Go worker (default: worker, beside the project file)")
	f.StringVar(&plan.Python, "python", "", "the Python `program` (default python3)")
	f.StringSliceVar(&plan.Allow, "allow", nil,
		"what the file may do, even while it is imported: `network`, write or subprocess")
	add := f.Bool("add", false, "append entries for the names to a project file that exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan.Module = args[0]
		if *add {
			return addEntries(cmd, plan, args[1:])
		}
		plan.Worker = cmp.Or(plan.Worker, filepath.Join(filepath.Dir(plan.File), "worker"))
		file, stubs := plan.File, filepath.Join(plan.Worker, "functions.go") // Init makes the plan's paths absolute.
		if err := scaffold.Init(cmd.Context(), &plan, args[1:]); err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), printable.Lines(initSummary(plan, file, stubs)))
		return nil
	}
	addUpdateFlag(cmd, &plan)
	return cmd
}

func addEntries(cmd *cobra.Command, plan scaffold.Plan, names []string) error {
	file := plan.File
	if err := scaffold.Add(cmd.Context(), &plan, names); err != nil {
		return err
	}
	for _, f := range plan.Functions {
		for _, gap := range f.Gaps() {
			say(cmd.OutOrStdout(), "%s", gap)
		}
	}
	say(cmd.OutOrStdout(), "added %d of %d names to %s; each is unbound until the port has it",
		len(plan.Functions), len(names), file)
	return nil
}

func initSummary(plan scaffold.Plan, file, stubs string) string {
	var b strings.Builder
	for _, why := range plan.Skipped {
		fmt.Fprintf(&b, "left out the module %s\n", why)
	}
	chosen := 0
	for _, f := range plan.Functions {
		if f.Chosen {
			chosen++
			for _, gap := range f.Gaps() {
				fmt.Fprintln(&b, gap)
			}
		}
	}
	fmt.Fprintf(&b, "wrote %s: %d of %d functions and constants are compared; uncomment others there\n",
		file, chosen, len(plan.Functions))
	fmt.Fprintf(&b, "wrote %s: each answers unbound until you fill it in\n", stubs)
	b.WriteString("then: diffrun run")
	if file != project.DefaultFile {
		b.WriteString(" --project " + file)
	}
	return b.String() + "\n"
}
