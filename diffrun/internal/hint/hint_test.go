package hint

import (
	"os"
	"path"
	"strings"
	"testing"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/side"
)

// Each line of the file is a shrunk finding. Its "want" is a part of the hint, or "" with a "why" if there is none.
func TestFindings(t *testing.T) {
	content, err := os.ReadFile("testdata/findings.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	given := map[string]bool{}
	for line := range strings.Lines(string(content)) {
		parsed, err := wire.Parse([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		row := parsed.(wire.Object)
		got, want := For(findingOf(row)), row.Get("want").(string)
		if !strings.Contains(got, want) || want == "" && (got != "" || row.Get("why") == nil) {
			t.Errorf("got the hint %q for %s", got, line)
		}
		given[got] = true
	}
	for _, trap := range traps {
		if !given[trap.advice] {
			t.Errorf("no finding gives the hint %q", trap.advice)
		}
		for _, glob := range trap.uses {
			if _, err := path.Match(glob, ""); err != nil {
				t.Errorf("%q: %v", glob, err)
			}
		}
	}
}

func findingOf(row wire.Object) Finding {
	texts := func(key string) (list []string) {
		items, _ := row.Get(key).(wire.Array)
		for _, item := range items {
			list = append(list, item.(string))
		}
		return list
	}
	ref, port := row.Get("ref").(wire.Object), row.Get("port").(wire.Object)
	answers := compare.Answers{Ref: compare.Answer{Value: ref}, Port: compare.Answer{Value: port}}
	numbers, _ := row.Get("numbers").(wire.Array)
	return Finding{
		Input: row.Get("args"), Ref: ref, Port: port,
		Diff: compare.Options{Mode: compare.Exact}.Calls(answers, compare.ErrorMessage)[0],
		Code: side.Description{Own: row.Get("library") == nil, Uses: texts("uses"), Strings: texts("strings"), Numbers: numbers},
	}
}
