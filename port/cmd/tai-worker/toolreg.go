package main

import (
	"context"
	"fmt"
	"strings"

	"taidiff/port/internal/cli"
	"taidiff/port/internal/goal"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func starterRegistry() string { return toolreg.StarterRegistry().Dump() }

func rewriteRegistry(_ *worker.Call, registry toolreg.Registry) (any, error) {
	return registry.Dump(), nil
}

func validateRegistry(_ *worker.Call, registry toolreg.Registry) (any, error) {
	return nil, registry.Validate()
}

func parseVerdict(reply string) (*py.Dict, error) {
	verdict, err := goal.ParseVerdict(reply)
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
func onRegistry(f func(*worker.Call, toolreg.Registry) (any, error)) worker.Function {
	return raising("TaiError", func(c *worker.Call) (any, error) {
		registry, err := toolreg.Parse(worker.Arg[string](c, 0, "text"))
		if err != nil {
			return nil, err
		}
		return f(c, registry)
	})
}

func findRegistered(c *worker.Call, registry toolreg.Registry) (any, error) {
	wanted := worker.Arg[string](c, 1, "wanted")
	found := []any{nil, nil}
	for i, tool := range []*toolreg.Tool{registry.FindByID(wanted), registry.FindByVerifies(wanted)} {
		if tool != nil {
			found[i] = tool.JSON()
		}
	}
	return found, nil
}

func kpiProposals(c *worker.Call, registry toolreg.Registry) (any, error) {
	runs, err := toolreg.ParseRuns(worker.Arg[string](c, 1, "runs"))
	var proposals []any
	for _, p := range registry.Proposals(runs) {
		proposals = append(proposals, py.NewDict("subject", p.Subject, "kind", p.Kind, "metric", p.Metric,
			"observed", p.Observed, "threshold", p.Threshold, "strata", p.Strata))
	}
	return proposals, err
}
