package main

import (
	"context"
	"fmt"
	"strings"

	"taidiff/port/internal/cli"
	"taidiff/port/internal/goal"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/py"
)

func starterRegistry(*serve.Call) (any, error) { return toolreg.StarterRegistry().Dump(), nil }

func rewriteRegistry(_ *serve.Call, registry toolreg.Registry) (any, error) {
	return registry.Dump(), nil
}

func validateRegistry(_ *serve.Call, registry toolreg.Registry) (any, error) {
	return nil, registry.Validate()
}

func parseVerdict(c *serve.Call) (any, error) {
	verdict, err := goal.ParseVerdict(c.Str("text"))
	return py.NewDict("failures", verdict.JSON()), err
}

// toolStep runs "tai tool". Its answer is the exit code and the two streams.
func toolStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	var words []string
	for _, word := range text.Member[[]any](step, "tool") {
		words = append(words, py.Str(word))
	}
	streams := map[string]*strings.Builder{"stdout": {}, "stderr": {}}
	code := cli.ToolCommand(ctx, s.host, words, func(stream, piece string) { streams[stream].WriteString(piece) })
	return fmt.Sprintf("exit %d\n%s--- stderr ---\n%s", code, streams["stdout"], streams["stderr"]), nil
}

// onRegistry serves a function whose first argument is the text of a registry.
func onRegistry(f func(*serve.Call, toolreg.Registry) (any, error)) serve.Func {
	return raising("TaiError", func(c *serve.Call) (any, error) {
		registry, parseErr := toolreg.Parse(c.Str("text"))
		result, err := f(c, registry)
		if parseErr != nil {
			return nil, parseErr
		}
		return result, err
	})
}

func findRegistered(c *serve.Call, registry toolreg.Registry) (any, error) {
	wanted, found := c.Str("wanted"), []any{nil, nil}
	for i, tool := range []*toolreg.Tool{registry.FindByID(wanted), registry.FindByVerifies(wanted)} {
		if tool != nil {
			found[i] = tool.JSON()
		}
	}
	return found, nil
}

func kpiProposals(c *serve.Call, registry toolreg.Registry) (any, error) {
	runs, err := toolreg.ParseRuns(c.Str("runs"))
	var proposals []any
	for _, p := range registry.Proposals(runs) {
		proposals = append(proposals, py.NewDict("subject", p.Subject, "kind", p.Kind, "metric", p.Metric,
			"observed", p.Observed, "threshold", p.Threshold, "strata", p.Strata))
	}
	return proposals, err
}
