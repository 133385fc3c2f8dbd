package main

import (
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/harvest"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

func harvestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "harvest -- COMMAND...",
		Short: "Run Python tests or a program, and keep its calls of the listed functions",
		Long: "Harvest runs the command as you would, with no guard. " +
			"Later runs compare the calls that it kept, and start their search from them.",
		Args: cobra.MinimumNArgs(1),
	}
	s := newSettings(cmd)
	s.addOnly(cmd)
	s.sides.NoPort = true
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		return s.withProject(cmd, func(launcher *side.Launcher, _ *gate.Gate) error {
			p := launcher.Project
			if p.Bundled {
				return errors.New("there is no " + project.DefaultFile + " here; `diffrun init` writes one")
			}
			entries := slices.DeleteFunc(slices.Clone(p.Functions), func(f *project.Function) bool { return !s.run.Has(f.Name) })
			command := exec.CommandContext(cmd.Context(), argv[0], argv[1:]...)
			command.Stdin, command.Stdout, command.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
			outcome, err := harvest.Run(cmd.Context(), launcher, entries, command)
			if err != nil {
				return err
			}
			return tellHarvest(cmd.OutOrStdout(), p, outcome)
		})
	}
	return cmd
}

func tellHarvest(out io.Writer, p *project.Project, outcome *harvest.Outcome) error {
	if outcome.Ended != nil {
		say(out, "note: the command failed: %v", outcome.Ended)
	}
	kept := 0
	for _, f := range outcome.Functions {
		kept += f.New + f.Known
		switch {
		case f.Unwatched != "":
			say(out, "%s: not watched: %s", f.Name, f.Unwatched)
		case f.New+f.Known+len(f.Dropped) == 0:
			say(out, "%s: never called", f.Name)
		default:
			say(out, "%s: kept %d new calls; %d were known", f.Name, f.New, f.Known)
		}
		for _, why := range slices.Sorted(maps.Keys(f.Dropped)) {
			say(out, "  could not keep %d: %s", f.Dropped[why], why)
		}
	}
	if len(p.Objects) > 0 {
		say(out, "note: the calls of objects are not harvested")
	}
	if kept == 0 {
		return errors.New("no call of a listed function was kept")
	}
	say(out, "the calls are in %s, and later runs use them", p.ShownPath(p.Harvested))
	say(out, "warning: real calls may hold keys or private data; read that file before you commit it")
	return nil
}
