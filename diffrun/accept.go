package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/accept"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

func acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept [CASE...] --reason TEXT",
		Short: "Accept findings of the last run, or those that saved cases show",
		Long: "Accept adds a rule for each finding. " +
			"Runs then count that difference as accepted, and fail once the finding's case stops showing it.",
	}
	s := newSettings(cmd)
	s.addRecorded(cmd)
	request := accept.Request{Kind: gate.Intended}
	f := cmd.Flags()
	f.StringSliceVar(&request.Findings, "finding", nil, "the finding of the last run with this `id`, and no other")
	f.BoolVar(&request.All, "all", false, "every finding of the last run, and any that other seeds show in its suites")
	f.StringVar(&request.Reason, "reason", "", "why the difference may stay")
	f.DurationVar(&s.run.Time, "time", 0,
		"look this `long` for other forms in calls (default 15s a suite), and again in conversations (35s)")
	todo := f.Bool("todo", false, "the port should be mended some day")
	f.Bool("intended", false, "the port is meant to differ (the default)")
	cmd.MarkFlagsMutuallyExclusive("todo", "intended")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		switch {
		case len(paths)+len(request.Findings) == 0 && !request.All:
			return errors.New("name what to accept: a saved case, --finding ID, or --all")
		case strings.TrimSpace(request.Reason) == "":
			return errors.New(`a rule needs a reason: add --reason "..."`)
		case *todo:
			request.Kind = gate.Todo
		}
		request.Paths = paths
		s.run.Jobs = min(runtime.GOMAXPROCS(0), maxDefaultJobs)
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			request.Options = s.run
			done, err := accept.Accept(cmd.Context(), launcher, g, request)
			printAccepted(cmd.OutOrStdout(), done, launcher.Project.ShownPath(launcher.Project.Rules))
			if s.recorded == "" && len(done.Added) > 0 && hasRecording(launcher.Project) {
				say(cmd.OutOrStdout(), "record again, so that %s has the rules' inputs", project.DefaultRecording)
			}
			return err
		})
	}
	return cmd
}

func hasRecording(p *project.Project) bool {
	_, err := os.Stat(p.Resolve(project.DefaultRecording))
	return err == nil
}

func printAccepted(out io.Writer, done accept.Outcome, rulesFile string) {
	say := func(format string, args ...any) { fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...))) }
	needsInputs := false
	for _, r := range done.Added {
		say("accepted as %s in %s: %s, %s %s: %s", r.Kind, rulesFile, r.Suite, r.Channel, r.Place, r.Way)
		needsInputs = needsInputs || r.Pinned || r.WitnessID != ""
	}
	for _, d := range done.Left {
		say("not accepted, as it is another finding: %s %s: %s", d.Channel, d.Path, d.Way)
	}
	for _, path := range done.Already {
		say("%s is accepted already", path)
	}
	if n := len(done.Unseen); n > 0 {
		say("other seeds showed %d more findings, which are not accepted; `diffrun run --seed 2-20` may find them", n)
	}
	if len(done.Unsettled) > 0 {
		say("%s: the time ran out before %d seeds showed nothing new, so other seeds may fail; --time gives it longer",
			strings.Join(done.Unsettled, ", "), accept.RoundSeeds)
	}
	if needsInputs {
		say("commit %s.jsonl too: it holds the rules' inputs", strings.TrimSuffix(rulesFile, ".toml"))
	}
}
