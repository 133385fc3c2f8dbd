package capture

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/cases"
	"taidiff/diffrun/internal/credential"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestStreamKeepsItsChunksAndLosesKeysAndPaths(t *testing.T) {
	r := newRewriter([]string{"hunter2hunter2", "k"}, map[string]string{"/home/al": "{home}", "/home/al/w": "{workspace}"})
	for why, test := range map[string]struct{ chunks, want []string }{
		"a key in two chunks": {[]string{"k hunter2", "hunter2 b"}, []string{"k removed-key", " b"}},
		"a key in two events": {
			[]string{`{"id":"a","content":"a hunter"}`, `{"id":"a","content":"2hunter2."}`},
			[]string{`{"id":"a","content":"a removed-key"}`, `{"id":"a","content":"."}`},
		},
		"a path in two events": {
			[]string{`{"arguments":"\"/home/al"}`, `{"arguments":"/w/x\""}`},
			[]string{`{"arguments":"\"{workspace}"}`, `{"arguments":"/x\""}`},
		},
		"escaped slashes":               {[]string{`a\n\/home\/al\/x`}, []string{`a\n{home}\/x`}},
		"other paths":                   {[]string{"/home/alice /x/home/al"}, []string{"/home/alice /x/home/al"}},
		"a key that was not sent":       {[]string{"sk-" + strings.Repeat("a", 30)}, []string{"removed-key"}},
		"a cut character":               {[]string{"caf\xC3", "\xA9"}, []string{"caf{0xC3}", "{0xA9}"}},
		"what looks like a placeholder": {[]string{"{url} {0x41} {x}"}, []string{"{0x7B}url} {0x7B}0x41} {x}"}},
	} {
		var chunks [][]byte
		for _, chunk := range test.chunks {
			chunks = append(chunks, []byte(chunk))
		}
		t.Run(why, func(t *testing.T) { same(t, r.raw(chunks), test.want) })
	}
}

func TestStartingFilesComeBackAsTheyWere(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a/f.py": "f'{url}'\r\n", "bin": "\xff\x00", "conf": "key=hunter2hunter2", "db": "\x00hunter2hunter2",
		".env": "X=1", ".git/HEAD": "x", "large": strings.Repeat("x", maxFileBytes+1), "run": "#!/bin/sh\n",
	} {
		must(0, cases.WriteFile(filepath.Join(dir, name), []byte(content)))
	}
	must(0, os.Chmod(filepath.Join(dir, "run"), 0o755))
	must(0, os.Mkdir(filepath.Join(dir, "empty"), 0o755))
	must(0, os.Symlink("a/f.py", filepath.Join(dir, "link")))
	must(0, os.Symlink("..", filepath.Join(dir, "up")))

	for _, name := range []string{"s.toml", "s.json"} {
		b := newBuilder([]string{"hunter2hunter2"}, map[string]string{dir: "{workspace}"})
		b.script = cases.Script{Turns: []any{"x"}, Loose: true}
		b.addFiles(must(readFiles(dir)))
		to := filepath.Join(t.TempDir(), name)
		must(0, b.write(to))
		var got []string
		for _, e := range must(cases.LoadScript(to)).Expand(map[string]string{"url": "U"}).Entries() {
			got = append(got, fmt.Sprintf("%s %v %q", e.Path, e.Mode, e.Data))
		}
		same(t, got, []string{
			`a/f.py -rw-r--r-- "f'{url}'\r\n"`, `bin -rw-r--r-- "\xff\x00"`, `conf -rw-r--r-- "key=removed-key"`,
			`empty drwxr-xr-x ""`, `link Lrwxrwxrwx "a/f.py"`, `run -rwxr-xr-x "#!/bin/sh\n"`,
		})
		for _, leftOut := range []string{"db", ".env", ".git", "large", "up"} {
			if !strings.Contains(strings.Join(b.notes, "\n"), "): "+leftOut) {
				t.Errorf("%s is not named in %q", leftOut, b.notes)
			}
		}
	}
}

func TestTurnsAreWhatTheUserGave(t *testing.T) {
	for why, test := range map[string]struct {
		args, messages []string
		stdin, want    string
	}{
		"a wrapped argument": {args: []string{"-p", "fix it"}, messages: []string{"<task>fix it</task>"}, want: `["fix it"] []`},
		"lines, an answer and a message of the agent's own": {
			stdin: "one\r\ny\r\ntwo\r\n", messages: []string{"one", "try again", "two"}, want: `["one" "two"] ["y"]`,
		},
		"one prompt of two lines": {stdin: "a\nb\n", messages: []string{"a\nb\n"}, want: `["a\nb"] []`},
		"a terminal":              {args: []string{"a"}, messages: []string{"hallo", "bye"}, want: `["hallo" "bye"] []`},
	} {
		var exchanges []*exchange
		for i, message := range test.messages {
			exchanges = append(exchanges, &exchange{forModel: true, status: http.StatusOK, userText: message, userTexts: i + 1})
		}
		b := newBuilder(nil, map[string]string{"/w": "{workspace}"})
		b.addExchanges(exchanges)
		b.addTurns(exchanges, test.args, test.stdin)
		t.Run(why, func(t *testing.T) { same(t, fmt.Sprintf("%q %q", b.script.Turns, b.script.Answers), test.want) })
	}
}

func TestUpstreamIsTheClientsBaseURL(t *testing.T) {
	for _, test := range []struct{ base, path, want string }{
		{"", "/v1/chat/completions", "/v1/chat/completions"},
		{"/v1/", "/v1/chat/completions", "/v1/chat/completions"},
		{"/v1beta/openai", "/v1/chat/completions", "/v1beta/openai/chat/completions"},
		{"/anthropic", "/v1/messages", "/anthropic/v1/messages"},
		{"/v1", "/v1/messages", "/v1/messages"},
	} {
		in := httptest.NewRequest(http.MethodPost, test.path, nil)
		if strings.HasSuffix(test.path, "/messages") {
			in.Header.Set("Anthropic-Version", "1")
		}
		r := &httputil.ProxyRequest{In: in, Out: in.Clone(t.Context())}
		(&proxy{upstream: must(url.Parse("http://127.0.0.1" + test.base))}).rewrite(r)
		same(t, r.Out.URL.Path, test.want)
	}
}

func TestProxyPassesEachChunkOnAtOnceAndRecordsACut(t *testing.T) {
	firstRead := make(chan struct{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Set-Cookie", "account")
		fmt.Fprint(w, "one")
		w.(http.Flusher).Flush()
		<-firstRead
		fmt.Fprint(w, "two")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer upstream.Close()
	p := must(startProxy(must(url.Parse(upstream.URL))))
	response, err := http.Post(p.url+"/v1/chat/completions", "", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	must(io.ReadFull(response.Body, make([]byte, len("one"))))
	close(firstRead)
	if rest, err := io.ReadAll(response.Body); string(rest) != "two" || err == nil {
		t.Errorf("the client got %q and %v, want the rest and then a cut", rest, err)
	}
	b := newBuilder(nil, places("/", p.url))
	b.addExchanges(p.stop().exchanges)
	same(t, b.script.Replies, []cases.Reply{{
		Headers: map[string]string{"Content-Type": "text/event-stream"}, Raw: []string{"one", "two"}, Drop: cases.After,
	}})
}

func TestCredentialsAreKnownByTheirNamesAndInJSON(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY_2", "PGPASSWORD", "GITHUB_PAT"} {
		if _, secret := credential.Split(name, "made-up"); secret == "" {
			t.Errorf("%s is not taken for a credential", name)
		}
	}
	r := newRewriter([]string{`made"up\word`}, nil)
	for _, spelling := range []string{`made"up\word`, `made\"up\\word`, `made\\\"up\\\\word`} {
		if got := r.keys.FindString(spelling); got != spelling {
			t.Errorf("of %s, only %q would be removed", spelling, got)
		}
	}
}
