package gen

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"taidiff/cases"
	"taidiff/cases/wire"
)

func conversationOf(t *testing.T, entries string) Conversation {
	t.Helper()
	var file struct {
		Tool  []Tool  `toml:"tool"`
		Scene []Scene `toml:"scene"`
	}
	if entries == "" {
		decodeFile(t, "testdata/agent.toml", &file)
	} else if err := cases.DecodeTOML("entries", []byte(entries), &file); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile("testdata/schemas.json")
	schemas, err := wire.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	fragments := []string{"<think>", "../..", "; false"}
	return Conversation{Tools: file.Tool, Scenes: file.Scene, Schemas: schemas.(wire.Array), Fragments: fragments}
}

func sampleScripts(t *testing.T, n int) (*Scripts, []*cases.Script) {
	t.Helper()
	g, err := conversationOf(t, "").Compile()
	if err != nil {
		t.Fatal(err)
	}
	scripts := make([]*cases.Script, n)
	for i := range scripts {
		scripts[i] = g.Case(1, i)
	}
	return g, scripts
}

// eachCall visits every call, with its arguments if they are a JSON object.
func eachCall(script *cases.Script, visit func(cases.Call, wire.Object)) {
	for _, reply := range script.Replies {
		for _, call := range reply.Calls {
			parsed, _ := wire.Parse([]byte(call.Arguments))
			args, _ := parsed.(wire.Object)
			visit(call, args)
		}
	}
}

func TestScriptsAreValidAndPinned(t *testing.T) {
	g, scripts := sampleScripts(t, 200)
	hash := sha256.New()
	for i, script := range scripts {
		saved := wire.Encode(script.Value())
		parsed, _ := wire.Parse(saved)
		if _, err := cases.ScriptFrom(parsed); err != nil || !script.Loose {
			t.Fatalf("case %d: %v: %.500s", i, err, saved)
		}
		hash.Write(saved)
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "18eb491c06e5fdec" {
		t.Fatalf("the stream's hash is %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.SampledFrom([]*Scripts{g, {literals: g.literals}}).Draw(t, "with or without tools")
		if err := from.Generator().Draw(t, "script").Validate(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestNoCallLeavesTheScratchFolderOrTheServer(t *testing.T) {
	_, scripts := sampleScripts(t, 1500)
	inside := func(text string) bool { return isInnerPath(strings.TrimPrefix(text, "{workspace}/")) }
	safe := map[string]func(string) bool{
		"path": inside, "glob": inside,
		"url":     func(text string) bool { return strings.HasPrefix(text, "{url}/generated/") },
		"command": func(text string) bool { return text != "" && !strings.Contains(text, "../..") },
	}
	for _, script := range scripts {
		eachCall(script, func(call cases.Call, args wire.Object) {
			if call.Name == "wipe" || call.Name == "gone" {
				t.Errorf("%s is called", call.Name)
			}
			if call.Name == "fetch" && !slices.Contains(script.Needs, "curl") {
				t.Errorf("fetch is called, and the script needs %v", script.Needs)
			}
			for _, m := range args {
				if text, ok := m.Value.(string); ok && safe[m.Key] != nil && !safe[m.Key](text) {
					t.Errorf("unsafe %s in %.300s", m.Key, call.Arguments)
				}
			}
		})
	}
}

func TestConversationsReachTheHardPlaces(t *testing.T) {
	_, scripts := sampleScripts(t, 600)
	seen := map[string]bool{}
	note := func(what string, happened bool) {
		seen[what] = seen[what] || happened
	}
	for _, script := range scripts {
		files := fmt.Sprint(script.Files)
		note("CRLF", strings.Contains(files, "\r\n"))
		note("a large file", len(files) > 20_000)
		note("a file that is not UTF-8", len(script.FilesBase64) > 0)
		note("approval", script.Approve != nil && len(script.Answers) > 0)
		note("three turns", len(script.Turns) == 3)
		note("a redirect", slices.ContainsFunc(script.Pages, func(p cases.Page) bool { return p.Redirect != "" }))
		for _, r := range script.Replies {
			note("429", r.Status == 429)
			note("several calls", len(r.Calls) > 1)
			note("a fragment", strings.Contains(r.Text, "<think>"))
		}
		var keys wire.Array
		eachCall(script, func(call cases.Call, args wire.Object) {
			old, path := asText(args.Get("old")), asText(args.Get("path"))
			note("an edit that fits", len(old) > 10 && strings.Count(script.Files[path], old) == 1)
			note("a missing argument", len(args) > 1 && call.Name == "edit" && args.Get("new") == nil)
			note("out of range", args.Get("timeout") == wire.Int("601"))
			note("a lone surrogate", isString(args.Get("new")) && !plainValues.allows(args.Get("new")))
			note("broken JSON", args == nil && len(call.Arguments) > 9)
			note("no arguments", call.Arguments == "")
			note("an unknown tool", call.Name == "no_such_tool")
			note("a key used again", isString(args.Get("key")) && among(keys, args.Get("key")))
			keys = append(keys, args.Get("key"))
		})
	}
	for what, reached := range seen {
		if !reached {
			t.Errorf("never reached: %s", what)
		}
	}
}

func TestToolsAndScenesTakeTurns(t *testing.T) {
	g, scripts := sampleScripts(t, 33)
	firsts := map[string]int{}
	for i, script := range scripts {
		if g.subject(i).fault {
			firsts["fault"]++
			continue
		}
		if script.Turns[0] == "lonely" {
			firsts[fmt.Sprint("lonely ", len(script.Turns), len(script.Files))]++
			continue
		}
		call := script.Replies[0].Calls[0]
		firsts[call.Name]++
		if call.Name != "spawn" {
			continue
		}
		args, err := wire.Parse([]byte(call.Arguments))
		if err != nil {
			t.Fatal(err)
		}
		task := args.(wire.Object).Get("task")
		_, isNumber := smallInt(script.Turns[1].(wire.Object).Get("advance"))
		if !isNumber || task != script.Replies[2].Lane || task != script.Files["a.txt"] ||
			!strings.HasPrefix(script.Replies[2].Calls[0].Arguments, `{"command": "`) {
			t.Errorf("variables are not filled in: %s", wire.Encode(script.Value()))
		}
	}
	const want = "map[edit:3 fault:7 fetch:3 find:3 lonely 1 0:5 remember:3 shell:3 spawn:6]"
	if got := fmt.Sprint(firsts); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCommandsAreWellFormedAndRepeatable(t *testing.T) {
	for i := range 40 {
		var w *scriptState
		command := drawCase("command", 1, i, &literals{}, func(s *source) string {
			w = newScriptState(s)
			s.state = w
			return drawCommand(s)
		})
		var outputs [2]string
		for run := range outputs {
			dir := t.TempDir()
			for name, f := range w.files {
				path := filepath.Join(dir, name)
				if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(f.content), 0o644) != nil {
					t.Fatalf("cannot write %s", path)
				}
			}
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir = dir
			out, _ := cmd.CombinedOutput()
			outputs[run] = strings.ReplaceAll(string(out), dir, "")
		}
		if outputs[0] != outputs[1] || strings.Contains(outputs[0], "sh: ") {
			t.Errorf("%s\ngave %.200q, then %.200q", command, outputs[0], outputs[1])
		}
	}
}

func TestMistakesInEntries(t *testing.T) {
	const shell, scene = "[[tool]]\nname = 'shell'\n", "[[scene]]\nname = 's'\n"
	for entries, want := range map[string]string{
		shell:                             `tool "shell": the argument "command" needs a spec`,
		shell + shell:                     "listed twice",
		"[[tool]]":                        "has no name",
		shell + "args.command = 'comand'": `args.command: unknown generator "comand"`,
		shell + "args.comand = 'command'": "args.comand: the tool's schema has no such argument",
		shell + "free = ['x']":            `"x" is not in args`,
		shell + "args.command = 'command'\nfree = ['command']": "may not be safe",
		"[[tool]]\nname = 'remember'\nargs.key = 'word'":       `"tags" needs a spec`,
		scene:                     `scene "s": no turns`,
		scene + "turns = '{{x}}'": "{{x}} is not in vars",
		scene + "turn = 'a'":      `unknown key "turn"`,
		scene + "turns = '{{x:jsn}}'\nvars.x = 'int'":     "unknown form",
		scene + "turns = 'a {{x:value}}'\nvars.x = 'int'": "the whole string",
		scene + "turns = 'a'\nfiles.'../a' = ''":          "leaves the scratch folder",
	} {
		if _, err := conversationOf(t, entries).Compile(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot %v, want %s", entries, err, want)
		}
	}
}

func TestLenientLeavesOutOnlyTheMisfit(t *testing.T) {
	c := conversationOf(t, "")
	whole, _ := c.Compile()
	c.Tools[slices.IndexFunc(c.Tools, func(t Tool) bool { return t.Name == "edit" })].Args["renamed"] = "word"
	if _, err := c.Compile(); err == nil {
		t.Error("a misfit is no error")
	}
	c.Lenient = true
	g, err := c.Compile()
	if err != nil || len(g.tools) != len(whole.tools)-1 || len(c.Misfits()) != 1 {
		t.Errorf("got %v, with the misfits %v", err, c.Misfits())
	}
}

func TestUnlistedEntriesCanBePasted(t *testing.T) {
	c := conversationOf(t, "")
	if !slices.Equal(c.Absent(), []string{"gone"}) || !c.Free("edit", "new") || c.Free("edit", "path") ||
		c.Check() != nil {
		t.Errorf("Absent, Free or Check is wrong: %v, %v", c.Absent(), c.Check())
	}
	unlisted := c.Unlisted()
	if strings.Count(unlisted, "[[tool]]") != 1 || !strings.Contains(unlisted, `targetDir = "workspace-folder"`) {
		t.Errorf("got\n%s", unlisted)
	}
	text := Conversation{Schemas: c.Schemas}.Unlisted()
	pasted := conversationOf(t, text)
	if _, err := pasted.Compile(); err != nil || pasted.Unlisted() != "" || !pasted.Free("edit", "new") {
		t.Errorf("%v, from\n%s", err, text)
	}
}
