package triage

import (
	"math"
	"testing"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/search"
)

func TestFold(t *testing.T) {
	const known, other clue = 1 << 30, 2 << 30
	witness := func(cases int, blamed clue, explaining ...search.Feature) group {
		return group{{
			trial:   &trial{Trial: gate.Trial{Open: []compare.Diff{{}}}},
			buckets: []*bucket{{count: cases}},
			clues:   clues{blamed}, blame: blame{{blamed, 1}},
			flips: flips{tried: true, all: explaining},
		}}
	}
	refusal := []search.Feature{1, 3, 4, 5, 6, 7, 8, 9}
	tangled := witness(0, known, 1)
	tangled[0].trial.Open = make([]compare.Diff, 100)
	for _, row := range []struct {
		why      string
		second   group
		likeness float64
		want     int
	}{
		{"a rare form of the known bug", witness(2, known, 1), -1, 1},
		{"a rare case without the blame of the known bug", witness(2, other, 1), -1, 2},
		{"a rare case that another flip explains", witness(2, known, 2), -1, 2},
		{"a rare case that many known flips explain", witness(2, known, refusal...), -1, 2},
		{"a form that many cases have", witness(200, known, 1), -1, 2},
		{"a rare case that is nothing like the known bug", witness(2, known, 1), -5, 2},
		{"a case with many differences", tangled, -100, 1},
		{"such a case that must stay apart", tangled, math.Inf(-1), 2},
	} {
		got := fold([]group{witness(100, known, refusal...), row.second}, func(_, _ *Finding) float64 { return row.likeness }, 2)
		if len(got) != row.want {
			t.Errorf("%s: got %d groups, want %d", row.why, len(got), row.want)
		}
	}
}
