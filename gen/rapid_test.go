package gen

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// expectedFailure lets rapid.Check fail without failing the test.
type expectedFailure struct {
	*testing.T
	failed bool
}

func (*expectedFailure) Log(...any)              {}
func (*expectedFailure) Logf(string, ...any)     {}
func (e *expectedFailure) Errorf(string, ...any) { e.failed = true }

// shrunk returns the value at which rapid stops shrinking. That is the last one that it tries.
func shrunk[V any](t *testing.T, values *rapid.Generator[V], hasBug func(V) bool) V {
	t.Helper()
	var last V
	check := &expectedFailure{T: t}
	rapid.Check(check, func(t *rapid.T) {
		last = values.Draw(t, "value")
		if hasBug(last) {
			t.Fatal("the planted bug")
		}
	})
	if !check.failed || !hasBug(last) {
		t.Fatal("rapid does not find the planted bug")
	}
	return last
}

func TestRapidShrinksAPlantedBug(t *testing.T) {
	var file struct {
		Bug []struct {
			Spec     string `toml:"spec"`
			Matches  string `toml:"matches"`
			Smallest string `toml:"smallest"`
		} `toml:"bug"`
	}
	decodeFile(t, "testdata/bugs.toml", &file)
	for _, bug := range file.Bug {
		t.Run(bug.Spec, func(t *testing.T) {
			re := regexp.MustCompile(bug.Matches)
			got := wire.Encode(shrunk(t, Values(bug.Spec), func(v wire.Value) bool { return re.Match(wire.Encode(v)) }))
			if string(got) != bug.Smallest {
				t.Errorf("a bug at %s shrinks to %.300s, want %s", bug.Matches, got, bug.Smallest)
			}
		})
	}
}

func TestRapidShrinksACallToItsFragment(t *testing.T) {
	calls := mustCompile(t, Function{Args: []any{"text", "int"}, Fragments: []string{"<think>"}})
	got := shrunk(t, calls.Generator(), func(c Call) bool { return strings.Contains(asText(c.Args[0]), "<think>") })
	if text := asText(got.Args); text != `["<think>",0]` {
		t.Errorf("got %.300s", text)
	}
}

func TestRapidShrinksAConversation(t *testing.T) {
	g, _ := sampleScripts(t, 0)
	got := shrunk(t, g.Generator(), func(script *cases.Script) bool { return len(script.Turns) > 1 })
	if text := asText(got.Value()); len(got.Turns) != 2 || len(text) > 1000 {
		t.Errorf("got %d bytes: %.2000s", len(text), text)
	}
}

func TestValuesAreVariedUnderRapid(t *testing.T) {
	for _, spec := range []string{"text", "html", "url", "json", "value", "lines"} {
		values := Values(spec)
		distinct := map[string]bool{}
		for seed := range 300 {
			distinct[asText(values.Example(seed))] = true
		}
		if len(distinct) < 200 {
			t.Errorf("%s: only %d of 300 are distinct", spec, len(distinct))
		}
	}
}

func TestValuesNamesAMistake(t *testing.T) {
	for spec, want := range map[string]string{
		"htlm":                      `unknown generator "htlm"`,
		`{ list = "int", mni = 1 }`: `unknown key "mni"`,
		`{ list = `:                 "gen.Values: spec",
		"command":                   "only for tools and scenes",
	} {
		t.Run(spec, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s, want %s", got, want)
				}
			}()
			Values(spec)
		})
	}
}
