package stage

import (
	"fmt"
	"slices"
	"strings"
)

// input is what is left to type at a command, on a terminal or in a session.
type input struct {
	terminal bool
	lines    []string   // the rest of the turn that has begun
	turns    [][]string // those that have not begun
	answers  []string
	begun    bool // the process has had a turn
}

// setTurns gives the text of each turn of a new process. A terminal takes it line by line, and a pipe whole.
func (in *input) setTurns(texts []string) error {
	*in = input{terminal: in.terminal, answers: in.answers}
	for _, text := range texts {
		lines := []string{text}
		if in.terminal {
			lines = slices.Collect(strings.Lines(text))
		}
		if text != "" {
			in.turns = append(in.turns, lines)
		}
	}
	tooLong := func(line string) bool { return len(strings.TrimSuffix(line, "\n")) > maxTypedBytes }
	if in.terminal && slices.ContainsFunc(append(slices.Concat(in.turns...), in.answers...), tooLong) {
		return fmt.Errorf("%w: a terminal takes lines of at most %d bytes", ErrUnsupported, maxTypedBytes)
	}
	return nil
}

// typeNext types one thing at a program that waits for input, and reports whether that begins a turn.
// A program that waits in the middle of a turn is asking a question, so it gets an answer if one is left.
func (in *input) typeNext(to keyboard, midTurn bool) (newTurn bool) {
	isQuestion := in.begun && midTurn && len(in.answers) > 0
	if len(in.lines) == 0 && len(in.turns) > 0 && !isQuestion {
		in.lines = in.turns[0]
		in.turns = in.turns[1:]
		in.begun = true
		newTurn = true
	}
	switch {
	case len(in.lines) > 0:
		to.send(in.lines[0])
		in.lines = in.lines[1:]
	case len(in.answers) > 0:
		to.send(in.answers[0] + "\n")
		in.answers = in.answers[1:]
	default:
		to.sendEnd()
	}
	return newTurn
}
