package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
)

func chat(ctx context.Context, h *host.Host, console *console, words []string, resume bool) error {
	oneShot := len(words) > 0 || !console.interactive
	prompt := py.DecodeReplace([]byte(strings.Join(words, " ")))
	if oneShot && len(words) == 0 {
		input, err := awaitAll(ctx, func() ([]byte, error) { return io.ReadAll(os.Stdin) })
		if err != nil {
			return py.OSError(err)
		}
		prompt = py.DecodeReplace(input)
	}
	if oneShot && !resume && py.Strip(prompt) == "" {
		return exitError{exitUsage, "the prompt is empty"}
	}
	h.Board = &host.LaneBoard{ShowOutput: console.showOutput, ShowDiff: console.showDiff}
	a, err := agent.New(h, agent.MainID, tools.Features)
	if err != nil {
		return err
	}
	defer a.Close()
	if resume {
		if err := a.LoadSession(); err != nil {
			return err
		}
	}
	if oneShot {
		return answer(ctx, a, console, prompt)
	}
	defer schedulerBesideChat(ctx, h)()
	return converse(ctx, a, console, resume)
}

// answer resumes the latest turn if the prompt is blank.
func answer(ctx context.Context, a *agent.Agent, console *console, prompt string) (err error) {
	var reply string
	console.setBusy(true)
	if py.Strip(prompt) == "" {
		reply, err = a.ResumeTurn(ctx)
	} else {
		reply, err = a.Turn(ctx, prompt)
	}
	console.setBusy(false)
	if err != nil {
		return err
	}
	console.answer(reply)
	return nil
}

func converse(ctx context.Context, a *agent.Agent, console *console, resume bool) error {
	attempt := func(prompt string) {
		if err := answer(ctx, a, console, prompt); err != nil && ctx.Err() == nil {
			console.Note("tai: " + err.Error())
		}
	}
	if resume {
		attempt("")
	}
	for ctx.Err() == nil && console.printFailure() == nil {
		prompt, ok := console.prompt(ctx)
		if !ok || py.Strip(prompt) == "/exit" {
			break
		}
		if py.Strip(prompt) != "" {
			attempt(prompt)
		}
	}
	return ctx.Err()
}
