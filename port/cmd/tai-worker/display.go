package main

import (
	"context"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// watchStep gives the host a board, as the first turn. Later it answers with all that was shown.
func watchStep(_ context.Context, s *scene, _ *py.Dict) (string, error) {
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	if s.host.Board == nil {
		show := func(shown string) {
			s.world.mu.Lock()
			defer s.world.mu.Unlock()
			s.world.boardShown = append(s.world.boardShown, shown)
		}
		s.host.Board = &host.LaneBoard{ShowOutput: show, ShowDiff: show}
	}
	return strings.Join(s.world.boardShown, "\n"), nil
}

func liveOutput(label string, pieces []string) []string {
	var shown []string
	board := host.LaneBoard{ShowOutput: func(line string) { shown = append(shown, line) }}
	lane := board.Lane(label, text.NewRedactor(text.Secret{Name: "KEY", Value: "hunter22"}).Hide)
	stream := text.LiveStream{Sink: lane.Add}
	for _, piece := range pieces {
		stream.Write(piece)
	}
	stream.Flush()
	lane.Close()
	return shown
}
