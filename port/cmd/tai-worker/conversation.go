package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// conversation builds an agent in a scripted world, plays the turns, and reports what cannot be seen from outside.
func conversation(request *py.Dict) (*py.Dict, error) {
	s, err := newScene(request)
	if err != nil {
		return nil, err
	}
	leave, err := enter(s.host)
	if err != nil {
		return nil, err
	}
	defer leave()
	answers, err := s.play(context.Background(), text.Member[[]any](request, "turns"))
	err = errors.Join(err, s.host.Ports.Close(), s.close())
	if err != nil {
		return nil, err
	}
	events := py.NewDict()
	for _, id := range slices.Sorted(maps.Keys(s.world.events)) {
		events.Set(id, s.world.events[id])
	}
	return py.NewDict(
		"schemas", py.Dumps(data.Value("TOOL_SCHEMAS")),
		"messages", s.messages(),
		"events", events,
		"answers", answers,
		"ui", s.world.shown,
	), nil
}

func (s *scene) play(ctx context.Context, turns []any) ([]any, error) {
	var answers []any
	for _, turn := range turns {
		run, err := s.bind(turn)
		if err != nil {
			return nil, err
		}
		answer, err := run(ctx)
		if err != nil {
			answers = append(answers, py.NewDict("error", err.Error()))
		} else {
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

// enter gives the process the host's folder and environment, as the programs that tools look up and start
// expect. leave restores the worker's own.
func enter(h *host.Host) (leave func(), err error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	environ := os.Environ()
	leave = func() {
		os.Clearenv()
		for _, entry := range environ {
			name, value, _ := strings.Cut(entry, "=")
			os.Setenv(name, value)
		}
		_ = os.Chdir(folder) // The next conversation enters its own folder anyway.
	}
	os.Clearenv()
	err = os.Chdir(h.Workspace)
	for name, value := range h.Env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}
