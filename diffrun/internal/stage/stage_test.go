package stage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
)

func newStage(t *testing.T, c Config) *Stage {
	t.Helper()
	if c.Timeout == 0 {
		c.Timeout = time.Minute
	}
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	c.Vars = map[string]string{"project": testdata}
	s, err := New(filepath.Join(t.TempDir(), "a stagé?#%"), c)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(code string) Side {
	return Side{Command: &Command{Argv: []string{"sh", "-c", code, "sh", "{prompt}"}}}
}

func turns(prompts ...any) *cases.Script { return &cases.Script{Turns: prompts, Loose: true} }

func run(t *testing.T, s *Stage, side Side, script *cases.Script) Observation {
	t.Helper()
	seen, err := s.Run(t.Context(), side, script, "")
	must(t, err)
	if seen.Err != nil {
		t.Fatalf("%v\n%s", seen.Err, seen.Stderr)
	}
	return seen
}

func equal(t *testing.T, got wire.Value, wantJSON string) {
	t.Helper()
	want, err := wire.Parse([]byte(wantJSON))
	must(t, err)
	if !wire.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", wire.Encode(got), wire.Encode(want))
	}
}

func keys(v wire.Value) string {
	var names []string
	for _, m := range v.(wire.Object) {
		names = append(names, m.Key)
	}
	return strings.Join(names, " ")
}

func post(t *testing.T, request wire.Object, body string) {
	t.Helper()
	url := request.Get("url").(string) + "/v1/chat/completions"
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	must(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	must(t, err)
}

func TestWorkerIsGivenTheScriptAndObserved(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "the user's")
	s := newStage(t, Config{
		Env:        map[string]string{"A": "{home}/a", "B": "project"},
		Headers:    []string{"Content-Type", "X-None"},
		AuditTable: "audit",
	})
	script := &cases.Script{
		Turns: []any{"at {url}", map[string]any{"advance": 60}}, Answers: []string{"y"}, Approve: new(false), Clock: 5,
		Env: map[string]string{"B": "script"}, Options: map[string]any{"x": 1.0}, Replies: []cases.Reply{{Text: "hi"}},
	}
	var given wire.Object
	seen := run(t, s, Side{Converse: func(_ context.Context, request wire.Object) (wire.Object, error) {
		given = s.Unexpand(request).(wire.Object)
		post(t, request, `{"messages":  [{"role": "user", "content": "x"}]}`)
		reply, err := wire.Parse([]byte(`{"events": {"b": [], "a": [1]},
			"answers": ["hi"], "messages": [], "schemas": "[]", "more": 1}`))
		return reply.(wire.Object), err
	}}, script)

	equal(t, given.Without("env"), `{"turns": ["at {url}", {"advance": 60}], "url": "{url}", "home": "{home}",
		"workspace": "{workspace}", "clock": 5, "answers": ["y"], "approve": false, "options": {"x": 1.0}}`)
	env := given.Get("env").(wire.Object)
	for name, want := range map[string]wire.Value{
		"A": "{home}/a", "B": "script", "HOME": "{home}", "OPENAI_BASE_URL": "{url}/v1", "ANTHROPIC_BASE_URL": "{url}",
		"HTTPS_PROXY": nil, "PYTHONHASHSEED": nil,
	} {
		if got := env.Get(name); got != want {
			t.Errorf("%s = %v, want %v", name, got, want)
		}
	}
	equal(t, seen.Channels, `{"result": {"answers": ["hi"], "more": 1}, "schemas": "[]",
		"requests": [{"method": "POST", "path": "/v1/chat/completions",
			"headers": {"content-type": "application/json", "x-none": null},
			"body": "{\"messages\":  [{\"role\": \"user\", \"content\": \"x\"}]}"}],
		"messages": [], "events": {"a": [1], "b": []}, "audit": {}, "rows": {}, "files": {}}`)
	if len(seen.Failures) > 0 {
		t.Error(seen.Failures)
	}
}

func TestWorkerThatCrashesIsStillObserved(t *testing.T) {
	crash := errors.New("crash")
	script := &cases.Script{Turns: []any{"x"}, Files: map[string]string{"a": ""}, Replies: []cases.Reply{{Text: "hi"}}}
	side := Side{Converse: func(context.Context, wire.Object) (wire.Object, error) { return nil, crash }}
	seen, err := newStage(t, Config{}).Run(t.Context(), side, script, "")
	must(t, err)
	if !errors.Is(seen.Err, crash) || keys(seen.Channels) != "requests rows files" || len(seen.Failures) == 0 {
		t.Errorf("got %+v, want the crash, the runner's channels, and that no request was sent", seen)
	}
}

func TestEachRunStartsFromTheSameFiles(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	s := newStage(t, Config{})
	script := turns("x")
	script.Files = map[string]string{"d/a": "{url}", "{home}/h": "h"}
	script.Executables = map[string]string{"x": ""}
	script.Symlinks = map[string]string{"l": "d/a"}
	script.Folders = []string{"e"}
	side := shell(`pwd; ls -A .. "$TMPDIR"; ls -ld x d; cat l
		date -r d/a +%s; date -r . +%s; : >../stray; : >"$TMPDIR/t"`)
	first := run(t, s, side, script)
	second := run(t, s, side, script)
	equal(t, second.Channels, string(wire.Encode(first.Channels)))
	out := s.Unexpand(first.Channels.Get("stdout")).(wire.Array)[0].(string)
	if !strings.HasPrefix(out, "{workspace}\n") || !strings.HasSuffix(out, "{url}1700000000\n1700000000\n") {
		t.Errorf("stdout = %q", out)
	}
	equal(t, s.Unexpand(first.Channels.Get("files")), `{
		"home/h": {"content": "h", "mode": "0644"}, "stray": {"content": "", "mode": "0600"},
		"workspace/d": {"folder": true, "mode": "0755"}, "workspace/d/a": {"content": "{url}", "mode": "0644"},
		"workspace/e": {"folder": true, "mode": "0755"}, "workspace/l": {"link": "d/a"},
		"workspace/x": {"content": "", "mode": "0755"}}`)
	if left, _ := os.ReadDir(s.dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFilesCannotBeLaidOutside(t *testing.T) {
	s := newStage(t, Config{})
	outside := t.TempDir()
	for reason, script := range map[string]*cases.Script{
		"dots":     {Files: map[string]string{"../x": ""}},
		"absolute": {Files: map[string]string{outside + "/x": ""}},
		"link":     {Files: map[string]string{"l/x": ""}, Symlinks: map[string]string{"l": outside}},
	} {
		if _, err := s.Run(t.Context(), shell("true"), script, ""); err == nil {
			t.Errorf("%s: no error", reason)
		}
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("written outside: %v", written)
	}
}

func TestKeep(t *testing.T) {
	s := newStage(t, Config{})
	keep := filepath.Join(t.TempDir(), "ref")
	for _, name := range []string{"old", "new"} {
		script := &cases.Script{
			Files:    map[string]string{"d/" + name: "text"},
			Symlinks: map[string]string{"l": "d"},
			Replies:  []cases.Reply{{}},
		}
		_, err := s.Run(t.Context(), Side{Converse: func(_ context.Context, request wire.Object) (wire.Object, error) {
			post(t, request, `{"messages":[]}`)
			return nil, syscall.Mkfifo(request.Get("home").(string)+"/fifo", 0o600)
		}}, script, keep)
		must(t, err)
	}
	for name, want := range map[string]string{
		"workspace/l/new":   "text",
		"workspace/d/old":   "",
		"requests/000.json": `{"messages":[]}`,
	} {
		if got, _ := os.ReadFile(filepath.Join(keep, name)); string(got) != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	dir := t.TempDir()
	if _, err := New(dir, Config{Ignore: []string{"a["}}); err == nil || !strings.Contains(err.Error(), `"a["`) {
		t.Errorf("a bad glob: %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "precious"), nil, 0o600))
	if _, err := New(dir, Config{}); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a folder in use: %v", err)
	}
}

func TestMissing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "there"), nil, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600))
	got := Missing(&cases.Script{Needs: []string{"there", "plain", "sh"}}, dir)
	if !slices.Equal(got, []string{"plain", "sh"}) {
		t.Errorf("got %v", got)
	}
}
