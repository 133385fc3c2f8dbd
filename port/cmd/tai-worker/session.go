package main

import (
	"context"
	"slices"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func selects(prompt, name string) bool { return slices.Contains(agent.SelectTools(prompt), name) }

func toolCatalog(c *worker.Call) (any, error) {
	return agent.ToolCatalog(worker.Opt[[]string](c, 0, "loaded", nil)), nil
}

func cleanHistory(messages []any) []any { return llm.List(agent.CleanHistory(history(messages))) }

func compactMessages(messages []any, keep int, summary string) []any {
	return llm.List(agent.CompactMessages(history(messages), keep, summary))
}

func transcript(messages []any, limit int) string { return agent.Transcript(history(messages), limit) }

func classifyRefusal(status int, code, message string) string {
	refusal := &llm.ChatError{Status: status, Code: code, Message: message}
	return string(refusal.Kind())
}

func history(items []any) []llm.Message {
	var messages []llm.Message
	for _, item := range items {
		object, _ := item.(*py.Dict)
		messages = append(messages, llm.ParseMessage(object))
	}
	return messages
}

// killed unwinds the agent from its observer, past every handler of failures.
type killed struct{}

func killStep(ctx context.Context, s *scene, step *py.Dict) (answer string, err error) {
	left := agent.Args{Dict: step}.Int("kill", 0)
	s.world.watch(func(agentID string) {
		if agentID != agent.MainID {
			return
		}
		left--
		if left == 0 {
			panic(killed{})
		}
	})
	defer func() {
		s.world.watch(nil)
		switch cause := recover(); cause {
		case nil:
		case killed{}:
			answer = "killed"
			err = s.restart()
		default:
			panic(cause)
		}
	}()
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	if prompt, ok := step.Get("prompt"); ok {
		return a.Turn(ctx, py.Str(prompt))
	}
	return a.ResumeTurn(ctx)
}

func resumeStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	prompt, ok := text.Member[any](step, "resume").(string)
	if !ok {
		return a.ResumeTurn(ctx)
	}
	if err := a.LoadSession(); err != nil {
		return "", err
	}
	return a.Turn(ctx, prompt)
}

func runnerStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	return tools.Features.Run(ctx, s.host, "runner", text.Member[string](step, "runner"))
}

func updateModelsStep(ctx context.Context, s *scene, _ *py.Dict) (string, error) {
	return agent.UpdateModels(ctx, s.host)
}
