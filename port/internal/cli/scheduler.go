package cli

import (
	"context"

	"github.com/spf13/cobra"

	"taidiff/port/internal/background"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/internal/tools"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// schedulerBesideChat starts the scheduler, and gives what stops it. The chat goes on if it cannot start.
func schedulerBesideChat(ctx context.Context, h *host.Host) (stop func()) {
	stop, err := background.StartScheduler(ctx, h, tools.Features.Run)
	if err != nil {
		h.UI.Note("scheduler: " + err.Error())
		return func() {}
	}
	return stop
}

func schedulerCommand(h *host.Host, out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "scheduler", Short: "run scheduled jobs as they fall due"}
	flags := cmd.Flags()
	once := flags.Bool("once", false, "run what is due now, and exit")
	list := flags.Bool("list", false, "list the schedules")
	show := flags.String("show", "", "show the schedule `NAME` and its latest results")
	remove := flags.String("remove", "", "remove the schedule `NAME`")
	cmd.MarkFlagsMutuallyExclusive("once", "list", "show", "remove")
	cmd.Args = func(cmd *cobra.Command, words []string) error {
		if len(words) > 0 {
			return exitError{exitUsage, "scheduler takes only flags, not " + ospath.Repr(words[0])}
		}
		if err := cmd.ValidateFlagGroups(); err != nil {
			return exitError{exitUsage, "give only one of --once, --list, --show and --remove"}
		}
		return nil
	}
	printListing := func(listing string, err error) error {
		if err == nil {
			out.print(text.Printable(listing) + "\n")
		}
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		interval, err := background.TickInterval(h)
		if err != nil {
			return err
		}
		store, err := vault.Open(h, background.SchedulerID)
		if err != nil {
			return err
		}
		defer store.Close()
		switch {
		case *list:
			return printListing(background.DescribeSchedules(store))
		case flags.Changed("show"):
			return printListing(background.DescribeSchedule(store, py.FSDecode(*show)))
		case flags.Changed("remove"):
			if _, err := store.RequireSchedule(py.FSDecode(*remove)); err != nil {
				return err
			}
			return store.RemoveSchedule(*remove)
		case *once:
			_, err := background.SchedulerTick(cmd.Context(), store, tools.Features.Run)
			return err
		}
		return background.RunSchedulerLoop(cmd.Context(), store, tools.Features.Run, interval)
	}
	return cmd
}
