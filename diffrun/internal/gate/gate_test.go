package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/suite/suitetest"
)

// replacing returns a side that gives its input with some replacements.
func replacing(pairs ...string) func(string) wire.Value {
	return func(text string) wire.Value { return strings.NewReplacer(pairs...).Replace(text) }
}

func TestBaseline(t *testing.T) {
	const input = "one # and then, much later in the text, a tab\t"
	for _, row := range []struct {
		why        string
		base, port []string
		wantOpen   bool
	}{
		{"the old port differed in the same way", []string{"#", ""}, []string{"#", ""}, false},
		{"the old port was right", nil, []string{"#", ""}, true},
		{"the old port differed at that place in another way", []string{"#", "+"}, []string{"#", "-"}, true},
		{"a case that differed has a new difference too", []string{"#", ""}, []string{"#", "", "\t", ""}, true},
		{"one of two differences was mended", []string{"#", "", "\t", ""}, []string{"#", ""}, false},
	} {
		p, s := suitetest.New(t)
		sides := suitetest.Sides{compare.Ref: replacing(), compare.Base: replacing(row.base...), compare.Port: replacing(row.port...)}
		g := &Gate{Baseline: true, project: p}
		trial, err := g.Try(s, sides.Run, suitetest.Call(input), 0)
		if err != nil || len(trial.All) == 0 || len(trial.Open) > 0 != row.wantOpen {
			t.Errorf("%s: got %d open differences of %d, error %v", row.why, len(trial.Open), len(trial.All), err)
		}
	}
}

// manyKeys returns an object with more keys than differences are listed. Those that are given hold 0, and the others 1.
func manyKeys(zeros ...int) string {
	var members []string
	for i := range 300 {
		value := 1
		if slices.Contains(zeros, i) {
			value = 0
		}
		members = append(members, fmt.Sprintf(`"key%d": %d`, i, value))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func extraTool(description string) string {
	return `[{"name": "a", "parameters": {}}, {"name": "b", "parameters": {}, "description": "` + description + `"}]`
}

func TestBaselineComparesTheWholeDifference(t *testing.T) {
	allZero := strings.ReplaceAll(manyKeys(), ": 1", ": 0")
	for _, row := range []struct {
		why             string
		ref, base, port string // as JSON
		wantOpen        bool
	}{
		{"one of two neighbours was mended", `"&amp;&gt;"`, `"&>"`, `"&amp;>"`, false},
		{"half a word is no mend", `"&amp;"`, `"&"`, `"&am"`, true},
		{"nor is one digit", `"10 lines"`, `"25 lines"`, `"15 lines"`, true},
		{"wrong text has become none", `"right"`, `"wrong"`, `""`, true},
		{"one piece was mended, and another broken", `"a b c"`, `"x b c"`, `"a x c"`, true},
		{"a missing item has come", `[0, 1, 2, 3]`, `[0]`, `[0, 1]`, false},
		{"another item is missing", `[0, 1, 2]`, `[0, 1]`, `[1, 2]`, true},
		{"a wrong item has come", `[0, 1, 2, 3]`, `[0]`, `[0, 9]`, true},
		{"a misplaced item is lost", `[1, 2]`, `[2, 1]`, `[1]`, true},
		{"a misplaced word is lost", `"WARN the job has ended for today"`, `"the job has ended for today WARN"`, `"the job has ended for today"`, true},
		{"a misplaced word is doubled", `"WARN the job has ended for today"`, `"the job has ended for today WARN"`, `"WARN the job has ended for today WARN"`, true},
		{"one of two numbers that looked swapped was mended", `"errors: 0, warnings: 1"`, `"errors: 1, warnings: 0"`, `"errors: 0, warnings: 0"`, false},
		{"an extra space was mended, and one is still missing", `"a, the job has ended."`, `"a,the job has ended. "`, `"a,the job has ended."`, false},
		{"an extra tool has changed", `[{"name": "a", "parameters": {}}]`, extraTool("old"), extraTool("new"), true},
		{"an extra tool is as it was", `[{"name": "a", "parameters": {}}]`, extraTool("old"), extraTool("old"), false},
		{"half a number in a text", `"-12.50"`, `"13.49"`, `"-13.50"`, true},
		{"a number has come nearer", `10`, `13`, `11`, true},
		{"the same escape is missing", `"[\"\\u00e9\", \"\\u00fc\"]"`, `"[\"é\", \"ü\"]"`, `"[\"\\u00e9\", \"ü\"]"`, false},
		{"a second escape is missing", `"[\"\\u00e9\", \"\\u00fc\"]"`, `"[\"é\", \"\\u00fc\"]"`, `"[\"é\", \"ü\"]"`, true},
		{"the first of very many differences was mended", allZero, manyKeys(), manyKeys(0), false},
		{"one that was mended first is back, among very many", allZero, manyKeys(0), manyKeys(), true},
		{"the first that is not listed is new", allZero, manyKeys(256), manyKeys(), true},
		{"a second gap is wrong", `"[1, [2, 3]]"`, `"[1,[2, 3]]"`, `"[1,[2,\t3]]"`, true},
	} {
		p, s := suitetest.New(t)
		sides := suitetest.Sides{}
		for role, text := range map[compare.Role]string{compare.Ref: row.ref, compare.Base: row.base, compare.Port: row.port} {
			v, err := wire.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			sides[role] = func(string) wire.Value { return v }
		}
		g := &Gate{Baseline: true, project: p}
		trial, err := g.Try(s, sides.Run, suitetest.Call("a"), 0)
		if err != nil || len(trial.All) == 0 || len(trial.Open) > 0 != row.wantOpen {
			t.Errorf("%s: got %d open differences of %d, error %v", row.why, len(trial.Open), len(trial.All), err)
		}
	}
}

func TestRuleForUnlistedDifferencesKeepsToTheirWay(t *testing.T) {
	p, s := suitetest.New(t)
	g := &Gate{project: p}
	try := func(port string) Trial {
		sides := suitetest.Sides{}
		for role, text := range map[compare.Role]string{compare.Ref: strings.ReplaceAll(manyKeys(), ": 1", ": 0"), compare.Port: port} {
			sides[role] = func(string) wire.Value {
				v, _ := wire.Parse([]byte(text))
				return v
			}
		}
		trial, _ := g.Try(s, sides.Run, suitetest.Call("a"), 0)
		return trial
	}
	known := try(manyKeys())
	for _, d := range known.Open {
		g.Rules = append(g.Rules, NewRule(known.Case, []fingerprint.Fingerprint{fingerprint.Of(d, nil)}))
	}
	if open := try(manyKeys()).Open; len(open) != 0 {
		t.Errorf("%d accepted differences are open", len(open))
	}
	if open := try(strings.Replace(manyKeys(), `"key299": 1`, `"key299": "lost"`, 1)).Open; len(open) != 1 {
		t.Errorf("got %d open differences for a number that has become text, want 1", len(open))
	}
}

func TestRules(t *testing.T) {
	p, s := suitetest.New(t)
	g, err := Open(p)
	if err != nil {
		t.Fatal(err)
	}
	sidesWith := func(bugs ...string) suite.RunFunc {
		return suitetest.Sides{compare.Ref: replacing(), compare.Port: replacing(bugs...)}.Run
	}
	witness, _ := g.Try(s, sidesWith("#", ""), suitetest.Call("a#"), 0)
	rule := NewRule(witness.Case, []fingerprint.Fingerprint{fingerprint.Of(witness.Open[0], []string{"#"})})
	rule.Kind, rule.Reason, rule.Pinned = Todo, "drops #", true
	if err := g.Add([]Rule{rule}, []Pin{{Case: suitetest.Call("pinned #").Case}}, nil); err != nil {
		t.Fatal(err)
	}
	if g, err = Open(p); err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		why, input          string
		bugs                []string
		wantOpen, wantStale bool
	}{
		{"the accepted bug, on another input", "x # y", []string{"#", ""}, false, false},
		{"the accepted bug, on a pinned input", "pinned #", []string{"#", ""}, true, false},
		{"a like bug, on an input without the needs", "x ; y", []string{"#", "", ";", ""}, true, false},
		{"a new bug beside the accepted one", "x # and then, much later, é", []string{"#", "", "é", "e"}, true, false},
		{"another bug in its place", "x # y", []string{"#", "+"}, true, true},
		{"a mended port", "x # y", nil, false, true},
	} {
		run := sidesWith(row.bugs...)
		trial, _ := g.Try(s, run, suitetest.Call(row.input), 0)
		stale, _ := g.Stale(g.Rules[0], func(suite.Suite) suite.RunFunc { return run })
		if open := len(trial.Open) > 0; open != row.wantOpen || stale != row.wantStale {
			t.Errorf("%s: open is %v, and stale is %v", row.why, open, stale)
		}
	}
}
