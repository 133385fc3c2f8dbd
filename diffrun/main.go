// Command diffrun feeds the same cases to a reference and to its port, and reports where their bytes differ.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"taidiff"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/report"
)

// commands lists the sub-commands. Each has a file of its own.
var commands = []func() *cobra.Command{
	initCommand, doctorCommand, listCommand, runCommand, replayCommand, acceptCommand, mergeCommand,
	statusCommand, harvestCommand, captureCommand, recordCommand, judgeCommand,
}

// exitCode ends the program with that code, after a command has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() { os.Exit(execute()) }

// version gives the version of the source, and the commit if the build recorded one.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", taidiff.Version(), setting.Value)
			}
		}
	}
	return taidiff.Version()
}

func execute() int {
	debug.SetGCPercent(400) // Little lives long, so by default the collector would run every few hundred cases.
	// A closed pipe, as after `diffrun run | head`, must not end the program before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := &cobra.Command{
		Use:   "diffrun",
		Short: "Find where a port differs from its Python reference",
		Long: "diffrun feeds the same cases to a reference and to its port, and reports where their bytes differ.\n\n" +
			"It exits 0 when nothing differs, 1 on a mismatch, an unstable case or a stale rule, " +
			"and 2 when it could not do its job.",
		Version:      version(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error { // Its help would be sourced as a script.
			return errors.New("completion needs a shell: bash, zsh, fish or powershell")
		}
	}
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "diffrun:", printable.Lines(err.Error()))
		return report.ExitTrouble
	}
	return report.ExitSame
}
