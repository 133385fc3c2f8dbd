package shrink

import (
	"iter"
	"math/big"
	"slices"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

func TestValueFindsTheSmallestCase(t *testing.T) {
	contains := func(piece string) func(string) bool { return func(s string) bool { return strings.Contains(s, piece) } }
	for _, test := range []struct {
		start, want string
		fails       func(encoded string) bool
	}{
		{`["some <b>bold</b> text", 12]`, `["<b>"]`, contains("<b>")},
		{`[{"k": [1, {"deep": "x\u0000y"}], "other": 2}]`, `["\u0000"]`, contains(`\u0000`)},
		{`["plain 🐍 words"]`, `["é"]`, func(s string) bool { return len(s) > len([]rune(s)) }},
		{`["` + strings.Repeat("xyz", 100) + `"]`, `["` + strings.Repeat("a", 96) + `"]`, func(s string) bool { return len(s) >= 100 && s[1] == '"' }},
		{`[123456789012345678901234567890]`, `[4294967296]`, func(s string) bool {
			n, ok := new(big.Int).SetString(strings.Trim(s, "[]"), 10)
			return ok && n.BitLen() > 32
		}},
		// A bug about the filler itself does not attract another one.
		{`["my x"]`, `["x"]`, func(s string) bool { return strings.ContainsAny(s, "xa") }},
	} {
		args, err := wire.Parse([]byte(test.start))
		if err != nil {
			t.Fatal(err)
		}
		got := Value(wire.Object{{Key: "args", Value: args}}, new(3000), func(v wire.Value, _ bool) bool {
			return test.fails(string(wire.Encode(v.(wire.Object).Get("args"))))
		})
		if text := string(wire.Encode(got.Get("args"))); text != test.want {
			t.Errorf("%.40s shrank to %s, want %s", test.start, text, test.want)
		}
	}
}

func TestGreedyEndsAtAMinimumOrItsLimit(t *testing.T) {
	smaller := func(items []int) iter.Seq[[]int] {
		return func(yield func([]int) bool) {
			for i := 0; i < len(items) && yield(slices.Delete(slices.Clone(items), i, i+1)); i++ {
			}
		}
	}
	// 1 can go only once 4 has gone, which takes a second pass.
	fails := func(items []int) bool {
		return slices.Contains(items, 3) && (slices.Contains(items, 1) || !slices.Contains(items, 4))
	}
	if got := Greedy([]int{1, 2, 3, 4}, 100, smaller, fails); !slices.Equal(got, []int{3}) {
		t.Errorf("got %v", got)
	}
	if got := Greedy([]int{1, 2, 3, 4}, 2, smaller, fails); !slices.Equal(got, []int{1, 3, 4}) {
		t.Errorf("in two tries, got %v", got)
	}
}
