package triage

import (
	"slices"
	"testing"
)

// Most cases that parse match, and so do most with a month's name. All that have both differ.
func TestBlameGoesToAPair(t *testing.T) {
	const parses, month, rare clue = 1 << 30, 2 << 30, 3 << 30
	differing := slices.Concat(slices.Repeat([]clues{{parses, month}}, 30), slices.Repeat([]clues{{parses, month, rare}}, 2))
	matching := slices.Concat(slices.Repeat([]clues{{parses}}, 100), slices.Repeat([]clues{{month}}, 100))
	ev := &evidence{}
	ev.learn(differing, matching)
	for _, found := range []clues{differing[0], differing[31]} {
		if b := ev.blameOf(found); !b[0].clue.isPair() || b[0].part < 0.9 {
			t.Errorf("the blame of %v is %v, want nearly all with the pair", found, b)
		}
	}
}

// A rare branch is only ever taken on the way through a bug, so all its cases differ, yet it is not to blame.
func TestBlameGoesToTheCause(t *testing.T) {
	const start, bug, passenger, secondBug clue = 1 << 30, 2 << 30, 3 << 30, 4 << 30
	ev := &evidence{matching: map[clue]int{start: 100}, differing: map[clue]int{}}
	differing := slices.Concat(
		slices.Repeat([]clues{{start, bug}}, 40),
		slices.Repeat([]clues{{start, bug, passenger}}, 5),
		slices.Repeat([]clues{{start, secondBug}}, 5),
	)
	for _, c := range slices.Concat(differing...) {
		ev.differing[c]++
	}
	ev.estimateRisks(differing)
	for cause, found := range map[clue]clues{bug: {start, bug, passenger}, secondBug: {start, secondBug}} {
		if b := ev.blameOf(found); b.within(clues{cause}) < 0.9 {
			t.Errorf("the blame of %v is %v, want nearly all with %v", found, b, cause)
		}
	}
}
