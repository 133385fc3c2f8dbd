package shrink

import (
	"encoding/json"
	"flag"
	"iter"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
	"taidiff/gen"
)

// TestMain fixes rapid's seed, unless the command line gives one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// A bug about one character is planted in an argument, with any values around it.
func TestValueKeepsOnlyWhatTheBugNeeds(t *testing.T) {
	const trigger = "☃"
	values, texts := gen.Values("any-value"), gen.Values("any-text")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "before").(string) + trigger + texts.Draw(t, "after").(string)
		args := wire.Array{values.Draw(t, "first"), text, values.Draw(t, "last")}
		input := wire.Object{{Key: "args", Value: args}}
		original := string(wire.Encode(input))

		got := Value(input, new(3000), func(candidate wire.Value, step Step) bool {
			return step != Ahead && strings.Contains(string(wire.Encode(candidate)), trigger)
		})
		if text := string(wire.Encode(got.Get("args"))); text != `["`+trigger+`"]` {
			t.Fatalf("it shrank to %s", text)
		}
		if string(wire.Encode(input)) != original {
			t.Fatal("the input was changed in place")
		}
	})
}

// The test answers at random. The result must still be the input, or a candidate that the test accepted.
func TestValueReturnsAFailingCaseWithinItsTries(t *testing.T) {
	arguments := gen.Values(`{ list = "any-value", min = 1 }`)
	rapid.Check(t, func(t *rapid.T) {
		input := wire.Object{{Key: "args", Value: arguments.Draw(t, "args")}}
		limit := rapid.IntRange(0, 60).Draw(t, "tries")
		accepted := wire.Array{input}
		tests := 0
		got := Value(input, new(limit), func(candidate wire.Value, step Step) bool {
			if step == Ahead {
				return false
			}
			tests++
			fails := rapid.Bool().Draw(t, "fails")
			if fails {
				accepted = append(accepted, candidate)
			}
			return fails
		})
		isResult := func(v wire.Value) bool { return wire.Equal(v, got) }
		if tests > limit || !slices.ContainsFunc(accepted, isResult) {
			t.Fatalf("after %d tests got %s, want one of %s", tests, wire.Encode(got), wire.Encode(accepted))
		}
	})
}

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
		// A limit falls inside a character, and moves along with it.
		{`["some téxt, or é", 15]`, `["é",1]`, func(s string) bool {
			var args []any
			if json.Unmarshal([]byte(s), &args) != nil || len(args) != 2 {
				return false
			}
			text, limit := args[0].(string), int(args[1].(float64))
			return limit < len(text) && !utf8.RuneStart(text[limit])
		}},
		// Only whole lines can go, as under a spec. What does not matter is made plain, but not empty or zero.
		{`["id: 1\nretry: -5\nid: 2\nid: 3\n", "any", 70]`, `["retry: -5\n","a",1]`, func(s string) bool {
			return regexp.MustCompile(`^\["(id: \d\\n)*retry: -5\\n(id: \d\\n)*",".*",\d+]$`).MatchString(s)
		}},
		// A bug about the filler itself does not attract another one.
		{`["my x"]`, `["x"]`, func(s string) bool { return strings.ContainsAny(s, "xa") }},
	} {
		args, err := wire.Parse([]byte(test.start))
		if err != nil {
			t.Fatal(err)
		}
		got := Value(wire.Object{{Key: "args", Value: args}}, new(3000), func(v wire.Value, step Step) bool {
			return step != Ahead && test.fails(string(wire.Encode(v.(wire.Object).Get("args"))))
		})
		if text := string(wire.Encode(got.Get("args"))); text != test.want {
			t.Errorf("%.40s shrank to %s, want %s", test.start, text, test.want)
		}
	}
}

// Nothing can go from this text, so the shrinker knows each of its next steps.
func TestValueAnnouncesMostOfWhatItTests(t *testing.T) {
	announced := map[string]bool{}
	tested, unannounced := map[string]bool{}, 0
	input := wire.Object{{Key: "args", Value: wire.Array{"Nothing goes from THIS text, 0 or 2 times"}}}
	Value(input, new(3000), func(candidate wire.Value, step Step) bool {
		text := string(wire.Encode(candidate))
		if step == Ahead {
			announced[text] = true
			return false
		}
		tested[text] = true
		if !announced[text] {
			unannounced++
		}
		return false
	})
	if 5*unannounced > len(tested) {
		t.Errorf("%d of %d candidates were not announced, want at most a fifth", unannounced, len(tested))
	}
	for text := range announced {
		if !tested[text] {
			t.Errorf("%s was announced, and never tested", text)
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
