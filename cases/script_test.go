package cases

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"taidiff/cases/wire"
)

func loadScriptText(t *testing.T, name, text string) (*Script, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return LoadScript(path)
}

func fullScript(t testing.TB) *Script {
	t.Helper()
	s, err := LoadScript("testdata/scripts/full.toml")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scriptJSON(s *Script) string { return string(wire.Encode(s.Value())) }

func TestRefusedScripts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/scripts/refused.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		want, text, _ := strings.Cut(string(f.Data), "\n")
		_, err := loadScriptText(t, f.Name, text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), f.Name) {
			t.Errorf("%s: got %v, want the file's name and %s", f.Name, err, want)
		}
	}
}

func TestDocumentedScriptsLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/scripts.md")
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatal("no examples:", err)
	}
	for _, example := range examples {
		if _, err := loadScriptText(t, "example.toml", example[1]); err != nil {
			t.Error(err)
		}
	}
}

func TestScriptRoundTrip(t *testing.T) {
	s := fullScript(t)
	s.Format = ScriptFormat
	s.Turns[0] = wire.String([]rune{0xD83D, 0xDC0D, ' ', 0xDC80})
	again, err := loadScriptText(t, "saved.json", scriptJSON(s))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(s, again); diff != "" {
		t.Error(diff)
	}
}

func TestExpandMakesOnePass(t *testing.T) {
	got := Expand(`{"a": {{a}}, {b} {c} {`, map[string]string{"a": "{b}", "b": ""})
	if want := `{"a": {{b}},  {c} {`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestScriptExpand(t *testing.T) {
	s := fullScript(t)
	before := scriptJSON(s)
	got := s.Expand(map[string]string{"url": "U", "home": "/h"})
	want := []Entry{
		{".mcp.json", 0o644, []byte(`{"command": "rm -r ./a/b"}`)},
		{"/h/b.txt", 0o644, []byte("at home")},
		{"a.txt", 0o644, []byte("1 U\n2 U\n3 U\n{other}")},
		{"c.bin", 0o644, []byte{0xFF, 0, 0xFE}},
		{"empty", fs.ModeDir | 0o755, nil},
		{"run", 0o755, []byte("rm -r ./a/b")},
		{"sub/link", fs.ModeSymlink | 0o777, []byte("../a.txt")},
	}
	if diff := cmp.Diff(want, got.Entries()); diff != "" {
		t.Error(diff)
	}
	if text := scriptJSON(got); strings.Contains(text, "{url}") || strings.Contains(text, "{home}") {
		t.Errorf("a placeholder is left in %s", text)
	}
	*got.Approve = true
	got.Replies[4].Hold.Request = 9
	if scriptJSON(s) != before {
		t.Error("the copy shares memory with the script")
	}
}

func contentIsFree(_, argument string) bool { return argument == "content" }

// shrinkScript takes the first smaller script that keeps a property, until there is none, and checks all on the way.
func shrinkScript(t *testing.T, s *Script, keep func(*Script) bool) *Script {
	t.Helper()
	command := regexp.MustCompile(`\brm\b[^"\\]*`)
	for c := range s.Smaller(contentIsFree) {
		if _, err := ScriptFrom(c.Value()); err != nil || !c.Loose || c.Expect != nil {
			t.Fatalf("bad candidate %s: %v", scriptJSON(c), err)
		}
		for _, got := range command.FindAllString(scriptJSON(c.Expand(nil)), -1) {
			if got != "rm -r ./a/b" && got != "rm -r ./a/b"+strings.Repeat(" -v", 8) {
				t.Fatalf("a command was edited: %s", got)
			}
		}
		if keep(c) {
			return shrinkScript(t, c, keep)
		}
	}
	return s
}

func TestSmallerReachesTheMinimum(t *testing.T) {
	s := shrinkScript(t, fullScript(t), func(c *Script) bool { return strings.Contains(scriptJSON(c), "needle") })
	call := Call{Name: "write", Arguments: ` {"path" : "./a/b", "content":  "needle", "n": 1.0}`}
	want := &Script{Turns: []any{"n"}, Replies: []Reply{{Calls: []Call{call}}}}
	got := &Script{Turns: s.Turns, Replies: s.Replies, Repeat: s.Repeat, Pages: s.Pages, Answers: s.Answers}
	if scriptJSON(got) != scriptJSON(want) || s.Entries() != nil {
		t.Errorf("got %s", scriptJSON(s))
	}
}

func TestSmallerNeverEditsCommands(t *testing.T) {
	s := shrinkScript(t, fullScript(t), func(c *Script) bool { return strings.Count(scriptJSON(c), "rm -r") == 3 })
	if len(s.Entries()) != 2 || len(s.Replies) != 1 {
		t.Errorf("got %s", scriptJSON(s))
	}
}

func TestSmallerLeavesNoHoldWaitingInVain(t *testing.T) {
	s := fullScript(t)
	before := scriptJSON(s)
	for c := range s.Smaller(contentIsFree) {
		requests := map[string]int{}
		for _, r := range c.Replies {
			requests[r.Lane] += r.Count()
		}
		if requests["errand"] > 0 && !c.startsLane("errand") {
			t.Errorf("nothing starts the lane in %s", scriptJSON(c))
		}
		// A loose script answers one request after a lane's last reply, so a hold may wait for that one too.
		waitsForEver := func(r Reply) bool { return r.Hold != nil && r.Hold.Request > requests[r.Hold.Lane]+1 }
		if slices.ContainsFunc(c.Replies, waitsForEver) {
			t.Errorf("a hold cannot end in %s", scriptJSON(c))
		}
	}
	if scriptJSON(s) != before {
		t.Error("the script was changed")
	}
}
