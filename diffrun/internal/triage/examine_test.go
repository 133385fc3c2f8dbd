package triage

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/suite/suitetest"
)

func same(text string) wire.Value { return text }

// keyed returns a function whose keys come from its input.
func keyed(value wire.Value) func(string) wire.Value {
	return func(text string) wire.Value { return wire.Object{{Key: strings.ToUpper(text), Value: value}} }
}

// kindOf is a parser with a branch for each of two kinds of input. Both need the same marks.
func kindOf(text string) string {
	switch {
	case strings.Contains(text, "<>"):
		return "empty"
	case strings.Contains(text, "><"):
		return "joint"
	}
	return "plain"
}

func traceKinds(inputs [][]byte) (traces []search.Trace) {
	for _, input := range inputs {
		feature := map[string]search.Feature{"empty": 1 << 30, "joint": 2 << 30, "plain": 3 << 30}[kindOf(string(input))]
		traces = append(traces, search.Trace{Hits: []search.Hit{{Feature: feature, Count: 1}}})
	}
	return traces
}

// traceWords gives each input a feature for each of the words that it holds.
func traceWords(words ...string) func([][]byte) []search.Trace {
	return func(inputs [][]byte) (traces []search.Trace) {
		for _, input := range inputs {
			trace := search.Trace{Hits: []search.Hit{{Feature: 1 << 29, Count: 1}}} // the first statement
			for i, word := range words {
				if strings.Contains(string(input), word) {
					trace.Hits = append(trace.Hits, search.Hit{Feature: search.Feature(i+1) << 30, Count: 1})
				}
			}
			traces = append(traces, trace)
		}
		return traces
	}
}

// padded returns each text n times, after ever more letters.
func padded(n int, texts ...string) (inputs []string) {
	for _, text := range texts {
		for i := range n {
			inputs = append(inputs, strings.Repeat("b", i)+text)
		}
	}
	return inputs
}

func replacing(oldnew ...string) func(string) wire.Value {
	return func(text string) wire.Value { return strings.NewReplacer(oldnew...).Replace(text) }
}

func TestCasesThatRunAheadStopAtAHang(t *testing.T) {
	const input = "abcdefghijklmnopqrstuvwxyz#"
	p, s := suitetest.New(t)
	g, err := gate.Open(p)
	if err != nil {
		t.Fatal(err)
	}
	sides := suitetest.Sides{compare.Ref: same, compare.Port: replacing("#", "")}
	start, _ := g.Try(s, sides.Run, suitetest.Call(input), 0)
	hasHung := false
	e := NewExaminer([]suite.Suite{s}, g, func(
		_ suite.Suite, batch []suite.Encoded, _ compare.Role, _ int, _ time.Duration,
	) ([]compare.Answer, error) {
		if hasHung && len(batch) > 1 {
			t.Fatalf("%d cases were run ahead after a hang", len(batch)-1)
		}
		hasHung = true
		return []compare.Answer{{Fault: &compare.Fault{Timeout: true}}}, nil
	})
	if smallest, _ := e.shrink(&trial{Trial: start}, start.Open[0], nil, sameLook); smallest.Args[0] != input {
		t.Errorf("it shrank to %v, on which both sides hang", smallest.Args[0])
	}
}

func TestGroup(t *testing.T) {
	calls := 0
	for _, row := range []struct {
		why       string
		ref, port func(string) wire.Value
		inputs    []string
		trace     func([][]byte) []search.Trace
		flipped   wire.Value // what the reference answers with one flip in it
		noShrink  bool
		lastInput string   // the time is up once the port gets this
		want      []string // the input of each finding
	}{{
		why:    "one bug looks different on each input",
		ref:    func(s string) wire.Value { return wire.IntOf(len([]rune(s))) },
		port:   func(s string) wire.Value { return wire.IntOf(len(s)) },
		inputs: []string{"déjà vu", "日本 go", "x😀", "plain"},
		want:   []string{"é"},
	}, {
		why: "two bugs are at one place, and one case has both",
		ref: same, port: func(s string) wire.Value { return strings.NewReplacer("\t", "    ", "#", "").Replace(s) },
		inputs: []string{"one\ttwo", "x # y", "both\t#"},
		want:   []string{"\t", "#"},
	}, {
		why: "the keys of a result are data",
		ref: keyed(nil), port: keyed(""),
		inputs: []string{"a", "bp", "zr", "is", "to", "of"},
		want:   []string{"a"},
	}, {
		why: "only the reference's branches tell two bugs apart",
		ref: func(s string) wire.Value { return kindOf(s) == "plain" }, port: func(string) wire.Value { return true },
		inputs: []string{"a<>b", "<> x", "1<>", "a><b", ">< x", "1><", "a", "b < c", "d > e"},
		trace:  traceKinds,
		want:   []string{"<>", "><"},
	}, {
		why: "one flip explains what happens in both branches",
		ref: func(s string) wire.Value { return kindOf(s) == "plain" }, port: func(string) wire.Value { return true },
		inputs: []string{"a<>b", "<> x", "1<>", "a><b", ">< x", "1><", "a", "b < c", "d > e"},
		trace:  traceKinds, flipped: true,
		want: []string{"<>"},
	}, {
		why: "a flip that gives another wrong answer explains nothing",
		ref: func(s string) wire.Value { return kindOf(s) == "plain" }, port: func(string) wire.Value { return true },
		inputs: []string{"a<>b", "<> x", "1<>", "a><b", ">< x", "1><", "a", "b < c", "d > e"},
		trace:  traceKinds, flipped: "other",
		want: []string{"<>", "><"},
	}, {
		why: "two entries of a table are missing, and the first has no branch of its own",
		ref: replacing("%1", "x", "%2", "y", "%3", "z"), port: replacing("%1", "", "%2", "", "%3", "z"),
		inputs: slices.Concat(padded(1, "%1"), padded(12, "b%2", "%3"), padded(40, "c")),
		trace:  traceWords("%", "%2"),
		want:   []string{"%1", "%2"},
	}, {
		why: "one bug is at no branch, and a few of its cases take one by chance",
		ref: func(string) wire.Value { return true },
		port: func(s string) wire.Value {
			return !strings.Contains(s, "x;") && !strings.Contains(s, "yy;")
		},
		inputs: slices.Concat(padded(3, "x;"), padded(12, "yy;"), padded(6, ";"), padded(40, "c")),
		trace:  traceWords(";", "x"),
		want:   []string{"x;"},
	}, {
		why: "the reference has no branch, and two bugs each need a plain letter",
		ref: same, port: replacing("e", "E", "rr", "r"),
		inputs: padded(8, "e", "rr", "c", "r"),
		trace:  traceWords(),
		want:   []string{"e", "rr"},
	}, {
		why: "two checks are missing, and their witnesses differ in one character only",
		ref: func(s string) wire.Value { return !strings.ContainsAny(s, "@7") }, port: func(string) wire.Value { return true },
		inputs: padded(8, "@", "7", "c"),
		want:   []string{"7", "@"},
	}, {
		why:    "a rare bug adds to a difference that every case has",
		ref:    func(string) wire.Value { return wire.Int("0") },
		port:   func(s string) wire.Value { return wire.IntOf(1 + 100*strings.Count(s, "%")) },
		inputs: slices.Concat(padded(3, "%"), padded(40, "c")),
		want:   []string{"%", "a"},
	}, {
		why: "the shortest input has a second bug, which no case of the run has",
		ref: func(s string) wire.Value {
			return wire.Object{{Key: "marked", Value: strings.Contains(s, "%")}, {Key: "long", Value: len(s) > 1}}
		},
		port: func(string) wire.Value {
			return wire.Object{{Key: "marked", Value: false}, {Key: "long", Value: true}}
		},
		inputs: []string{"bbb%", "cc"},
		want:   []string{"a%"},
	}, {
		why: "every case has the bug, the empty one too",
		ref: func(s string) wire.Value { return "Hello, " + s }, port: func(string) wire.Value { return nil },
		inputs: padded(8, ""),
		trace:  traceWords(),
		want:   []string{""},
	}, {
		why:    "the port takes only four characters for space",
		ref:    func(s string) wire.Value { return len(strings.Fields(s)) > 1 },
		port:   func(s string) wire.Value { return strings.ContainsAny(strings.Trim(s, " \t\r\n"), " \t\r\n") },
		inputs: padded(8, "x\vx", "x\fx", "x\u00a0x", "x\u2003x", "x\tx", "x\rx", "xéx", "x"),
		trace:  traceWords(),
		want:   []string{"a\u00a0a"},
	}, {
		why: "the time is up while a second bug, which looks like the first, is being shrunk",
		ref: same, port: replacing("#", "", "\t", ""),
		inputs: []string{"#", "some one\ttwo"}, lastInput: "ne\ttwo",
		want: []string{"#", "ne\ttwo"},
	}, {
		why: "the time is up while a case is being shrunk on which the port differs from itself",
		ref: same,
		port: func(s string) wire.Value {
			calls++
			return strings.NewReplacer("#", "", "\t", strconv.Itoa(calls)).Replace(s)
		},
		inputs: []string{"#", "some one\ttwo"}, lastInput: "ne\ttwo",
		want: []string{"#", "ne\ttwo, unstable port"},
	}, {
		why: "a side that differs from itself is noise",
		ref: func(string) wire.Value { return wire.Int("0") },
		port: func(string) wire.Value {
			calls++
			return wire.IntOf(calls)
		},
		inputs: []string{"a", "é"},
		want:   []string{"a, unstable port"},
	}, {
		why: "without shrinking, the smallest case stands as it is",
		ref: same, port: func(s string) wire.Value { return strings.ReplaceAll(s, "#", "") },
		inputs: []string{"a longer # text", "x # y"}, noShrink: true,
		want: []string{"x # y"},
	}} {
		t.Run(row.why, func(t *testing.T) {
			p, s := suitetest.New(t)
			g, err := gate.Open(p)
			if err != nil {
				t.Fatal(err)
			}
			sides := suitetest.Sides{compare.Ref: row.ref, compare.Port: row.port}
			hits := NewHits(false)
			for _, input := range row.inputs {
				trial, _ := g.Try(s, sides.Run, suitetest.Call(input), 0)
				hits.Compared(&trial)
				hits.Add(&trial)
			}
			e := NewExaminer([]suite.Suite{s}, g, sides.RunBatch)
			e.Trace, e.NoShrink = row.trace, row.noShrink
			if row.flipped != nil {
				flipped := search.Flipped{Reply: wire.Object{{Key: "ok", Value: row.flipped}}, Flips: []search.Feature{1}}
				e.Flip = func(inputs [][]byte) [][]search.Flipped {
					return slices.Repeat([][]search.Flipped{{flipped}}, len(inputs))
				}
			}
			sides[compare.Port] = func(text string) wire.Value {
				if row.lastInput != "" && text == row.lastInput {
					e.Deadline = time.Unix(1, 0)
				}
				return row.port(text)
			}
			var got []string
			for _, f := range e.Group(hits) {
				got = append(got, strings.TrimSuffix(f.Case.Args[0].(string)+", unstable "+f.Unstable, ", unstable "))
			}
			slices.Sort(got)
			if diff := cmp.Diff(row.want, got); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
		})
	}
}
