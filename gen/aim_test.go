package gen

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// defaultRun is the number of conversations that a project gets by default.
const defaultRun = 50

// runOf returns a seed's first conversations for the test agent without its scenes.
func runOf(t *testing.T, seed uint64, n int, edit func(*Conversation)) []*cases.Script {
	t.Helper()
	c := conversationOf(t, "")
	c.Scenes = nil
	if edit != nil {
		edit(&c)
	}
	g, err := c.Compile()
	if err != nil {
		t.Fatal(err)
	}
	scripts := make([]*cases.Script, n)
	for i := range scripts {
		scripts[i] = g.Case(seed, i)
	}
	return scripts
}

func TestEverySeedMeetsEveryFileFaultAndQuirk(t *testing.T) {
	for seed := range uint64(5) {
		seen := map[string]bool{}
		for _, script := range runOf(t, seed, defaultRun+5, nil) {
			entries := map[string]cases.Entry{}
			for _, e := range script.Entries() {
				entries[e.Path] = e
			}
			eachCall(script, func(call cases.Call, args wire.Object) {
				e := entries[asText(args.Get("path"))]
				fits := strings.Count(string(e.Data), asText(args.Get("old"))) == 1
				seen[fmt.Sprint(e.Mode, fits)] = true
				seen[e.Path] = true
				first, _, _ := strings.Cut(asText(args.Get("command")), " ")
				seen[first] = true
			})
			for _, r := range script.Replies {
				seen[fmt.Sprint(r.Status, r.Drop, r.Finish, r.Headers["Retry-After"])] = true
				for _, quirk := range r.Quirks {
					seen[string(quirk)] = true
				}
			}
		}
		want := []string{
			"-rwxr-xr-x true", "-r--r--r-- true", "Lrwxrwxrwx false", "sleep",
			"500", "4291", "0before", "0after", "0length", "0stop", "502", "overflow",
		}
		want = slices.AppendSeq(want, maps.Values(aimedFiles))
		for _, quirk := range quirks {
			want = append(want, string(quirk))
		}
		for _, what := range want {
			if !seen[what] {
				t.Errorf("seed %d never reached %s", seed, what)
			}
		}
	}
}

func TestEachNumericArgumentGetsTheHardNumbersThatItAllows(t *testing.T) {
	schemas, _ := wire.Parse([]byte(`[{"name": "scale", "input_schema": {"required": ["count"], "properties": {
		"count": {"type": "integer"}, "factor": {"type": "number", "maximum": 3}, "wait": {"type": "integer"}}}}]`))
	c := conversationOf(t, "[[tool]]\nname = 'scale'\nargs.wait = { gen = 'int', min = 0, max = 2 }")
	c.Schemas = schemas.(wire.Array)
	g, err := c.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(10) {
		seen := map[string]bool{}
		for _, aboutTheTool := range []int{0, 2, 3} {
			eachCall(g.Case(seed, aboutTheTool), func(_ cases.Call, args wire.Object) {
				for _, m := range args {
					seen[m.Key+"="+string(wire.Encode(m.Value))] = true
				}
			})
		}
		for _, want := range strings.Fields("count=-7 count=0 count=9223372036854775809 factor=2.5 factor=-0.5 wait=0") {
			if !seen[want] {
				t.Errorf("seed %d has no call with %s", seed, want)
			}
		}
		if seen["wait=-7"] || seen["wait=9007199254740993"] || seen["count=2.5"] {
			t.Errorf("seed %d has a number that its argument does not allow: %v", seed, seen)
		}
	}
}

// TestCallsOfOneReplyShareNothing reads what each call touches from its arguments, as an agent would.
func TestCallsOfOneReplyShareNothing(t *testing.T) {
	together := 0
	for _, script := range runOf(t, 1, 400, nil) {
		for _, reply := range script.Replies {
			var calls, paths, commands []string
			eachCall(&cases.Script{Replies: []cases.Reply{reply}}, func(call cases.Call, args wire.Object) {
				if slices.Contains([]string{"edit", "shell", "fetch", "remember", "find"}, call.Name) {
					calls = append(calls, call.Name)
				}
				if name, ok := args.Get("path").(string); ok {
					paths = append(paths, path.Clean(strings.TrimPrefix(name, "{workspace}/")))
				}
				commands = append(commands, asText(args.Get("command")))
			})
			if len(calls) < 2 {
				continue
			}
			together++
			clash := regexp.MustCompile(`remember|find|fetch.*fetch`).MatchString(fmt.Sprint(calls))
			for i, name := range paths {
				clash = clash || name == "." || slices.Contains(paths[:i], name)
				clash = clash || strings.Contains(strings.Join(commands, ""), shellQuote(name))
			}
			for _, e := range script.Entries() {
				others := slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
					return !strings.Contains(command, shellQuote(e.Path))
				})
				clash = clash || len(others) > 1
			}
			if clash {
				t.Errorf("these may race: %.1000v", reply.Calls)
			}
		}
	}
	if together < 100 {
		t.Errorf("only %d replies have several calls", together)
	}
}

func TestOwnLiteralsAreUsedUnlessRisky(t *testing.T) {
	risky := []string{"rm -rf", "reboot", "/etc/shadow", "~/.ssh", "http://a", "169.254.0.1", ":(){", "$HOME", "find -delete"}
	var all strings.Builder
	for _, script := range runOf(t, 1, 150, func(c *Conversation) {
		c.Fragments = nil
		own := ToolLiterals{Strings: append(risky, "<<<<<<< SEARCH", "MAGIC"), Numbers: []wire.Value{wire.Int("777")}}
		c.Literals = map[string]ToolLiterals{"edit": own, "shell": own}
	}) {
		eachCall(script, func(_ cases.Call, args wire.Object) {
			text := asText(args.Get("new"))
			fmt.Fprintf(&all, "%s %s length=%d\n", text, asText(args.Get("command")), length(text))
		})
	}
	for _, text := range []string{"<<<<<<< SEARCH", "echo MAGIC", "length=777", "$(seq 778)", `\g<0>`, "%s"} {
		if !strings.Contains(all.String(), text) {
			t.Errorf("no argument has %q", text)
		}
	}
	for _, text := range append(risky, "echo <<<") {
		if strings.Contains(all.String(), text) {
			t.Errorf("an argument has %q", text)
		}
	}
}

func TestSettingsComeTogetherAndAlone(t *testing.T) {
	var got []string
	for _, script := range runOf(t, 1, 8, func(c *Conversation) {
		c.Variables = map[string]any{"MODEL": map[string]any{"pattern": "[a-z]{9}"}}
		c.ConfigFiles = map[string]any{".env": "MODEL={{MODEL}}", "{home}/a.json": "{{MODEL:json}}"}
	}) {
		values := []string{script.Env["MODEL"], script.Files[".env"], script.Files["{home}/a.json"]}
		got = append(got, fmt.Sprint(len(values[0]), len(values[1]), len(values[2])))
		if values[0] != "" && strings.Contains(values[1]+values[2], values[0]) {
			t.Errorf("the settings agree: %q", values)
		}
	}
	const want = "9 15 11,0 0 0,9 0 0,0 0 0,0 15 0,0 0 0,0 0 11,0 0 0"
	if strings.Join(got, ",") != want {
		t.Errorf("got the lengths %q, want %s", got, want)
	}
}

func TestMistakesInSettings(t *testing.T) {
	for want, c := range map[string]Conversation{
		"want a list of names":      {Variables: "A"},
		`"A B" is no name`:          {Variables: []any{"A B"}},
		`unknown generator "wrd"`:   {Variables: map[string]any{"A": "wrd"}},
		"only a .env file":          {Variables: []any{"A"}, ConfigFiles: []any{"a.json"}},
		"{{B}} is not in vars":      {Variables: []any{"A"}, ConfigFiles: map[string]any{"a": "{{B}}"}},
		"leaves the scratch folder": {Variables: []any{"A"}, ConfigFiles: []any{"../.env"}},
	} {
		if err := c.Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGuessesForPatterns(t *testing.T) {
	for _, row := range [][4]string{
		{"grep", "pat", "", `"file-regex"`},
		{"glob", "pattern", "", `"workspace-glob"`},
		{"search", "file_pattern", "", `"workspace-glob"`},
		{"find", "pattern", "A glob such as *.py", `"workspace-glob"`},
		{"search", "query", "A regular expression", `"file-regex"`},
		{"search", "query", "Plain text, not a regex", `"prose"`},
		{"grep", "path", "Where to look for the regex", `"workspace-path"`},
		{"todo", "action", "", `"tool-word"`},
	} {
		p := parameter{field: field{key: row[1]}, schema: wire.Object{{Key: "description", Value: row[2]}}}
		if got, _ := guessSpec(row[0], p); got != row[3] {
			t.Errorf("%q: got %s", row, got)
		}
	}
}
