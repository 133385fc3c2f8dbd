package stage

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
)

func TestExpectationsOnAProgram(t *testing.T) {
	failures, err := os.ReadFile("testdata/fails.txt")
	must(t, err)
	s := newStage(t, Config{})
	for file, want := range map[string]string{"holds.toml": "", "fails.toml": strings.TrimSpace(string(failures))} {
		script, err := cases.LoadScript("testdata/" + file)
		must(t, err)
		seen := run(t, s, Side{Command: &Command{Argv: []string{"python3", "{project}/agent.py", "{prompt}"}}}, script)
		if got := strings.Join(seen.Failures, "\n"); got != want {
			t.Errorf("%s: failures:\n%s\nwant:\n%s\n%s", file, got, want, seen.Stderr)
		}
	}
}

func TestAFailedTurnHasNoAnswer(t *testing.T) {
	script := turns("x", "y")
	script.Expect = &cases.Expect{
		AnswerContains: []string{"fine", "broken"},
		Contains:       map[string][]string{"result": {"broken"}},
	}
	seen := run(t, newStage(t, Config{}), Side{Converse: func(context.Context, wire.Object) (wire.Object, error) {
		return wire.Object{{Key: "answers", Value: wire.Array{"fine", wire.Object{{Key: "error", Value: "broken"}}}}}, nil
	}}, script)
	got := slices.DeleteFunc(seen.Failures, func(failure string) bool { return strings.Contains(failure, "request") })
	if !slices.Equal(got, []string{`answer_contains: no answer holds "broken"`}) {
		t.Errorf("got %q", got)
	}
}

func TestSearchDecodes(t *testing.T) {
	for reason, v := range map[string]wire.Value{
		"a blob":        wire.Bytes([]byte("\xff é")),
		"lines of JSON": "{}\n{\"a\": \"\\u00e9\"}\n",
		"a key":         wire.Object{{Key: "é"}},
	} {
		if !search(v, "é") || search(v, "è") {
			t.Errorf("%s: é must be found, and è not", reason)
		}
	}
}
