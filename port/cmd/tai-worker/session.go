package main

import (
	"context"
	"slices"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
)

func selects(c *serve.Call) (any, error) {
	return slices.Contains(agent.SelectTools(c.Str("prompt")), c.Str("name")), nil
}

func toolCatalog(c *serve.Call) (any, error) {
	return agent.ToolCatalog(serve.Or(c, "loaded", c.Strs, nil)), nil
}

func cleanHistory(c *serve.Call) (any, error) {
	return llm.List(agent.CleanHistory(history(c))), nil
}

func compactMessages(c *serve.Call) (any, error) {
	return llm.List(agent.CompactMessages(history(c), c.Int("keep"), c.Str("summary"))), nil
}

func transcript(c *serve.Call) (any, error) {
	return agent.Transcript(history(c), c.Int("limit")), nil
}

func orderCandidates(c *serve.Call) (any, error) {
	return llm.OrderCandidates(c.Str("preferred"), c.Strs("fallbacks"), c.Strs("known"), c.Strs("resting")), nil
}

func classifyRefusal(c *serve.Call) (any, error) {
	refusal := &llm.ChatError{Status: c.Int("status"), Code: c.Str("code"), Message: c.Str("message")}
	return refusal.Kind(), nil
}

func history(c *serve.Call) []llm.Message {
	var messages []llm.Message
	for _, item := range c.List("messages") {
		message, _ := item.(llm.Message)
		messages = append(messages, message)
	}
	return messages
}

// killed unwinds the agent from its observer, past every handler of failures.
type killed struct{}

func killStep(ctx context.Context, s *scene, step *py.Dict) (answer string, err error) {
	left := agent.Args{Dict: step}.Int("kill", 0)
	s.world.watch(func(agentID string) {
		if agentID == agent.MainID {
			if left--; left == 0 {
				panic(killed{})
			}
		}
	})
	defer func() {
		s.world.watch(nil)
		if cause := recover(); cause == (killed{}) {
			answer, err = "killed", s.restart()
		} else if cause != nil {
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
