package re

// What CPython can be asked directly is tested by the re suites and examples. This file has the rest.

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"taidiff/port/py"
)

func TestRunawayPatternsMeetTheLimit(t *testing.T) {
	for why, pattern := range map[string]string{
		"exponential in time":    `(a+)+b`,
		"endless in memory":      `(?:|b){4000000000}`,
		"inside a negative look": `(?!(a+)+b)`,
	} {
		m := newMatcher(MustCompile(pattern, 0), strings.Repeat("a", 40), nil)
		if why != "endless in memory" {
			m.steps /= 100 // to keep the test short
		}
		if match, err := m.result(m.search()); match != nil || !errors.Is(err, ErrLimit) || len(m.stack) > m.maxFrames {
			t.Errorf("%s: got %v and %v, want ErrLimit", why, match, err)
		}
	}
}

func TestLongTextsStayWithinTheLimit(t *testing.T) {
	text := `"` + strings.Repeat(`é\"`, 300_000) + `"`
	match, err := MustCompile(`"((?:[^"\\]|(\\.))*)"`, 0).FullMatch(text)
	if err != nil || match.End(1) != 900_001 {
		t.Errorf("got %v and %v, want a match up to the last quote", match != nil, err)
	}
}

func TestGoForms(t *testing.T) {
	p := MustCompile(`(,)|(;)`, 0)
	if parts, err := p.Split("a,b", 0); err != nil || !slices.Equal(parts, []string{"a", ",", "", "b"}) {
		t.Errorf("Split: got %q and %v", parts, err)
	}
	if _, err := p.FindAll("a,b"); err == nil {
		t.Error("FindAll dropped a group in silence")
	}
	var starts []int
	for match, err := range p.FindIter("é,é;é,") {
		if err != nil {
			t.Fatal(err)
		}
		starts = append(starts, match.Start(0))
		if len(starts) == 2 {
			break
		}
	}
	if !slices.Equal(starts, []int{1, 3}) {
		t.Errorf("FindIter: got %d", starts)
	}
}

func TestWhatIsNotSupportedIsRefused(t *testing.T) {
	for pattern, class := range map[string]string{
		`\N{DIGIT ONE}`:             "NotImplementedError",
		strings.Repeat("(", 100000): "RecursionError",
	} {
		_, err := Compile(pattern, 0)
		if raised, ok := errors.AsType[*py.Error](err); !ok || raised.Type != class {
			t.Errorf("%.20s: got %v, want a %s", pattern, err, class)
		}
	}
}

// FuzzPattern demands that no pattern, template or text panics, also if it is not UTF-8.
func FuzzPattern(f *testing.F) {
	f.Add(`(?i)(?P<a>[^\W\d]+?)(?<!x)\1|$`, `\g<a>\0`, "éÉ\xed\xa0\x80\xff\n")
	f.Fuzz(func(t *testing.T, pattern, template, text string) {
		p, err := Compile(pattern, 0)
		if err != nil || len(text) > 12 {
			return
		}
		_, _ = p.Sub(template, text, 0) // an error is an answer
		if same, err := p.Sub(`\g<0>`, text, 0); err == nil && same != text {
			t.Errorf("replacing each match by itself gives %q", same)
		}
	})
}
