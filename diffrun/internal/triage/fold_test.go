package triage

import (
	"math"
	"testing"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
)

func TestFold(t *testing.T) {
	const known, other clue = 1 << 30, 2 << 30
	// The last clue of a witness takes the blame.
	witness := func(cases int, found ...clue) group {
		f := &Finding{
			trial:   &trial{Trial: gate.Trial{Open: []compare.Diff{{}}}},
			buckets: []*bucket{{count: cases}},
			clues:   found, blame: blame{{found[len(found)-1], 1}},
		}
		for range found {
			f.suspicions = append(f.suspicions, 0.9)
		}
		return group{f}
	}
	for _, row := range []struct {
		why      string
		second   group
		likeness float64
		want     int
	}{
		{"a rare form of the known bug", witness(2, known), 0, 1},
		{"a rare case that has a suspicious clue of its own", witness(2, other), 0, 2},
		{"a form that many cases have", witness(200, known), 0, 2},
		{"a rare case that is nothing like the known bug", witness(2, known), -5, 2},
		{"a rare case that must stay apart", witness(0, known), math.Inf(-1), 2},
	} {
		got := fold([]group{witness(100, known), row.second}, func(_, _ *Finding) float64 { return row.likeness }, 2)
		if len(got) != row.want {
			t.Errorf("%s: got %d groups, want %d", row.why, len(got), row.want)
		}
	}
}
