package tools

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/background"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

var scheduleName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

func schedule(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, prompt, approved := args.Str("name"), args.Str("prompt"), args.Bool("approve_all")
	if !scheduleName.MatchString(name) {
		return "", errors.New("a name has 1 to 40 of a-z, 0-9, _ and -, and begins with a letter or a digit")
	}
	if py.Strip(prompt) == "" {
		return "", errors.New("the prompt is blank")
	}
	when := strings.Join(py.Fields(args.Str("when")), " ")
	due, err := text.FirstDue(when, int(call.Host.Clock.Now().Unix()))
	if err != nil {
		return "", err
	}
	action := "scheduling " + py.Repr(call.Agent.Store.Redact(prompt)) + " " + when
	if approved {
		action += ", with every action of its runs approved"
	}
	if err := call.Host.Approval.Require(ctx, action); err != nil {
		return "", err
	}
	err = call.Agent.Store.AddSchedule(name, when, prompt, py.FSDecode(call.Host.Workspace), approved, due)
	const notice = "It runs while a chat or `tai scheduler` is open."
	return fmt.Sprintf("Scheduled %s, first due %s. %s", name, text.FormatTime(due), notice), err
}

func listSchedules(_ context.Context, call *agent.Call, args agent.Args) (listing string, err error) {
	if args.Has("name") {
		listing, err = background.DescribeSchedule(call.Agent.Store, args.Str("name"))
	} else {
		listing, err = background.DescribeSchedules(call.Agent.Store)
	}
	if err != nil {
		return "", err
	}
	return spillResult(call, listing)
}

func unschedule(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	job, err := call.Agent.Store.RequireSchedule(args.Str("name"))
	if err != nil {
		return "", err
	}
	if err := call.Host.Approval.Require(ctx, "removing the schedule "+job.Name); err != nil {
		return "", err
	}
	return "Removed " + job.Name + ".", call.Agent.Store.RemoveSchedule(job.Name)
}
