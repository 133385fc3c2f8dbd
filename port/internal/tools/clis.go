package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/clis"
	"taidiff/port/py"
)

const defaultMuseSession = "default"

func cliRun(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	session := args.Str("session")
	run, err := approvedCLI(ctx, call, args.Str("program"), args, session)
	if err != nil {
		return "", err
	}
	out, err := run.Execute(ctx, session)
	if err != nil {
		return "", err
	}
	return reportCLI(call, out, out.Session)
}

func museRun(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name := cmp.Or(args.Str("session"), defaultMuseSession)
	run, err := approvedCLI(ctx, call, "muse", args, name)
	if err != nil {
		return "", err
	}
	out, err := clis.MuseRun(ctx, call.Agent.Store, run, name, args.Bool("fresh"))
	if err != nil {
		return "", err
	}
	return reportCLI(call, out, name)
}

func approvedCLI(ctx context.Context, call *agent.Call, name string, args agent.Args, session string) (*clis.Run, error) {
	if err := clis.CheckIdentifier("session", session); err != nil {
		return nil, err
	}
	task := clis.Task{Program: name, Prompt: args.Str("prompt"), Model: args.Str("model"), Timeout: args.Int("timeout", 0)}
	run, err := clis.Prepare(call.Host, task)
	if err != nil {
		return nil, err
	}
	action := "asking " + name
	if task.Model != "" {
		action += " (model " + task.Model + ")"
	}
	if session != "" {
		action += " in session " + session
	}
	return run, call.Host.Approval.Require(ctx, action+": "+py.Repr(call.Agent.Store.Redact(task.Prompt)))
}

func reportCLI(call *agent.Call, out clis.Output, session string) (string, error) {
	result := cmp.Or(out.Error, out.Text, "(no text)")
	if session != "" {
		result += "\n[session " + session + "]"
	}
	if out.InputTokens > 0 || out.OutputTokens > 0 {
		result += fmt.Sprintf("\n[tokens: %d in, %d out]", out.InputTokens, out.OutputTokens)
	}
	result, err := spillResult(call, result)
	if err == nil && out.Error != "" {
		return "", errors.New(result)
	}
	return result, err
}
