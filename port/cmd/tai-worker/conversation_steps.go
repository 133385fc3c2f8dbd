package main

import (
	"context"
	"fmt"
	"slices"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// stepFunc runs one step of a script. Its text, or its error, is that turn's answer.
type stepFunc func(ctx context.Context, s *scene, step *py.Dict) (string, error)

func advanceStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	seconds, err := py.Float(text.Member[any](step, "advance"))
	if err != nil {
		return "", err
	}
	return "", s.world.Sleep(ctx, host.Duration(seconds))
}

func restartStep(_ context.Context, s *scene, _ *py.Dict) (string, error) { return "", s.restart() }

// bind finds what a turn asks for: an answer to a prompt, or a step.
func (s *scene) bind(turn any) (func(context.Context) (string, error), error) {
	if prompt, ok := turn.(string); ok {
		return func(ctx context.Context) (string, error) {
			a, err := s.agent()
			if err != nil {
				return "", err
			}
			return a.Turn(ctx, prompt)
		}, nil
	}
	step, _ := turn.(*py.Dict)
	names := slices.Sorted(slices.Values(step.Keys()))
	for _, name := range names {
		if run := steps[name]; run != nil {
			return func(ctx context.Context) (string, error) { return run(ctx, s, step) }, nil
		}
	}
	return nil, fmt.Errorf("no step is named by any of %s", py.Repr(names))
}
