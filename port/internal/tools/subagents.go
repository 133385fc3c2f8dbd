package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/background"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const defaultPollWait = 300

func fork(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	if py.Strip(args.Str("task")) == "" {
		return "", errors.New("the task is blank")
	}
	runtime, err := background.Runtime.Of(call.Host)
	if err != nil {
		return "", err
	}
	id, err := runtime.Spawn(ctx, call.Host, call.Agent.Features.Run, call.Agent.ID, args.Str("task"))
	return "Started " + id + ". Poll it before you finish: it is stopped when you exit.", err
}

func poll(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	runtime, err := background.Runtime.Of(call.Host)
	if err != nil {
		return "", err
	}
	sub, err := runtime.Poll(ctx, call.Agent.ID, args.Str("id"), time.Duration(args.Int("wait", defaultPollWait))*time.Second)
	switch {
	case err != nil:
		return "", err
	case sub.State == background.Running:
		return sub.ID + " is still running.", nil
	case sub.State == background.Failed:
		return "", fmt.Errorf("%s failed: %s", sub.ID, sub.Result)
	}
	answer, err := spillResult(call, sub.Result)
	return sub.ID + " finished:\n" + answer, err
}

func listAgents(_ context.Context, call *agent.Call, _ agent.Args) (string, error) {
	runtime, err := background.Runtime.Of(call.Host)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, sub := range runtime.List(call.Agent.ID) {
		task := call.Agent.Store.Redact(sub.Task) // before the cut, which could leave half a secret
		fmt.Fprintf(&lines, "%s %s: %s\n", sub.ID, sub.State, text.OneLine(task))
	}
	if lines.Len() == 0 {
		return "No sub-agents.", nil
	}
	return fmt.Sprintf("%sRunning in all: %d", &lines, runtime.Running()), nil
}

func clearAgents(_ context.Context, call *agent.Call, args agent.Args) (string, error) {
	runtime, err := background.Runtime.Of(call.Host)
	if err != nil {
		return "", err
	}
	var cleared []string
	for _, sub := range runtime.Clear(call.Agent.ID, args.Bool("stop")) {
		cleared = append(cleared, sub.ID+" ("+string(sub.State)+")")
	}
	return "Cleared: " + cmp.Or(strings.Join(cleared, ", "), "none"), nil
}
