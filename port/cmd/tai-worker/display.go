package main

import (
	"context"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// boardShown is what the present conversation's board has shown, under its world's lock.
var boardShown []string

func fileDiff(c *serve.Call) (any, error) {
	return text.FileDiff(c.Str("path"), c.Str("old"), c.Str("new")), nil
}

// watchBoard gives the host a board, as the first turn. Later it answers with all that was shown.
func watchBoard(_ context.Context, s *scene, _ *py.Dict) (string, error) {
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	if s.host.Board == nil {
		show := func(shown string) {
			s.world.mu.Lock()
			defer s.world.mu.Unlock()
			boardShown = append(boardShown, shown)
		}
		s.host.Board, boardShown = &host.LaneBoard{ShowOutput: show, ShowDiff: show}, nil
	}
	return strings.Join(boardShown, "\n"), nil
}

func liveOutput(c *serve.Call) (any, error) {
	var shown []string
	board := host.LaneBoard{ShowOutput: func(line string) { shown = append(shown, line) }}
	lane := board.Lane(c.Str("label"), text.NewVeil(text.Secret{Name: "KEY", Value: "hunter22"}).Hide)
	stream := text.LiveStream{Sink: lane.Add}
	for _, piece := range c.Strs("pieces") {
		stream.Write(piece)
	}
	stream.Flush()
	lane.Close()
	return shown, nil
}
