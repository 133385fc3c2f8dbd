package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// model asks for one shell command, and then answers with its result.
func model(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer key" ||
		json.NewDecoder(r.Body).Decode(&request) != nil {
		http.Error(w, `{"error": {"message": "who is this?"}}`, http.StatusUnauthorized)
		return
	}
	delta := `{"tool_calls": [{"id": "a", "function": {"name": "shell", "arguments": {"command": "printf é"}}}]}`
	if last := request.Messages[len(request.Messages)-1]; last.Role == "tool" {
		content, _ := json.Marshal(request.Messages[1].Content + ": " + last.Content)
		delta = `{"content": ` + string(content) + `}`
	}
	fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s}]}\n\ndata: [DONE]\n\n", delta)
}

type program struct {
	argv []string
	url  string
}

type outcome struct {
	stdout, stderr string
	code           int
}

func (p program) run(home, stdin string, env []string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(p.argv[0], append(p.argv[1:len(p.argv):len(p.argv)], args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = home, strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append([]string{"HOME=" + home, "OPENAI_BASE_URL=" + p.url + "/v1", "OPENAI_API_KEY=key"}, env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{stderr: err.Error(), code: -1}
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestBothAgents(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(model))
	defer server.Close()
	binary := filepath.Join(t.TempDir(), "tai")
	output(t, "go", "build", "-o", binary, ".")
	standin, err := filepath.Abs("../../../oracle/tai.py")
	if err != nil {
		t.Fatal(err)
	}
	python := output(t, "python3", "-c", "import sys; print(sys.executable)")
	t.Run("port/styled terminal", program{argv: []string{binary}}.testStyledTerminal)
	for side, argv := range map[string][]string{"port": {binary}, "ref": {python, standin}} {
		p := program{argv, server.URL}
		t.Run(side+"/command line", p.testCommandLine)
		t.Run(side+"/shared vault", p.testSharedVault)
		t.Run(side+"/unusable vault", p.testUnusableVault)
		t.Run(side+"/vault of the release", p.testReleaseVault)
		t.Run(side+"/killed", p.testKilled)
		t.Run(side+"/resumed while running", p.testResumedWhileRunning)
		t.Run(side+"/deadline between calls", p.testDeadlineBetweenCalls)
		t.Run(side+"/update-models", p.testUpdateModels)
		t.Run(side+"/connection: certificates", p.testCertificates)
		t.Run(side+"/connection: loopback skips the proxy", p.testLoopbackSkipsTheProxy)
		t.Run(side+"/connection: slow headers", p.testSlowHeaders)
		t.Run(side+"/connection: cut headers", p.testCutHeaders)
		t.Run(side+"/chat", p.testChat)
		t.Run(side+"/typed while the model thinks", p.testTypedWhileThinking)
		t.Run(side+"/saved during approval", p.testSavedDuringApproval)
		t.Run(side+"/long input", p.testLongInput)
		t.Run(side+"/a signal ends the command", p.testSignalEndsCommand)
		t.Run(side+"/output waits for an answer", p.testOutputWaitsForAnswer)
		t.Run(side+"/tmux ends with the agent", p.testTmuxEndsWithAgent)
		t.Run(side+"/secret on a terminal", p.testSecretOnTerminal)
		t.Run(side+"/flood of output", p.testFlood)
	}
}

func (p program) testCommandLine(t *testing.T) {
	for _, c := range []struct {
		why, stdin string
		env, args  []string
		want       outcome // stderr need only be a part
	}{
		{why: "--yes approves", args: []string{"go", "--yes", "on"}, want: outcome{"go on: Exit code: 0\né\n", "tool: shell", 0}},
		{why: "a pipe cannot approve", args: []string{"help"}, stdin: "y\n",
			want: outcome{"help: error: denied: nobody is there to approve this; the user can pass --yes\n", "", 0}},
		{why: "the prompt is piped", args: []string{"-y"}, stdin: "caf\xe9", want: outcome{"caf\ufffd: Exit code: 0\né\n", "", 0}},
		{why: "--yes after -- is a word", args: []string{"--", "explain", "--yes"},
			want: outcome{"explain --yes: error: denied: nobody is there to approve this; the user can pass --yes\n", "", 0}},
		{why: "flags combine", args: []string{"-yy", "go"}, want: outcome{"go: Exit code: 0\né\n", "", 0}},
		{why: "a flag among the words", args: []string{"a", "--resume", "b"}, want: outcome{"", "tai: there is no session to resume", 1}},
		{why: "no prompt", want: outcome{"", "tai: the prompt is empty", 2}},
		{why: "nothing to resume", args: []string{"--resume"}, want: outcome{"", "tai: there is no session to resume", 1}},
		{why: "a bad deadline", args: []string{"go"}, env: []string{"TAI_DEADLINE=soon"},
			want: outcome{"", "tai: TAI_DEADLINE must be a whole number", 1}},
		{why: "an unknown flag", args: []string{"--fly"}, want: outcome{"", "--fly", 2}},
		{why: "the server refuses", args: []string{"go"}, env: []string{"OPENAI_API_KEY=other"},
			want: outcome{"", "tai: HTTP 401: who is this?", 1}},
		{why: "a URL with no scheme", args: []string{"go"}, env: []string{"OPENAI_BASE_URL=127.0.0.1"},
			want: outcome{"", "tai: OPENAI_BASE_URL must look like", 1}},
		{why: "a port out of range", args: []string{"go"}, env: []string{"OPENAI_BASE_URL=http://127.0.0.1:65536"},
			want: outcome{"", "tai: OPENAI_BASE_URL must look like", 1}},
		{why: "a bad setting", args: []string{"go"}, env: []string{"TAI_MAX_STEPS=0"},
			want: outcome{"", "tai: TAI_MAX_STEPS must be a whole number", 1}},
	} {
		got := p.run(t.TempDir(), c.stdin, c.env, c.args...)
		if got.stdout != c.want.stdout || got.code != c.want.code || !strings.Contains(got.stderr, c.want.stderr) {
			t.Errorf("%s: got %+v, want %+v", c.why, got, c.want)
		}
	}
}

func openVault(t *testing.T, home string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(home, ".tai/vault.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func (p program) testSharedVault(t *testing.T) {
	const processes, messagesEach = 3, 5
	home := t.TempDir()
	var running sync.WaitGroup
	for range processes {
		running.Go(func() {
			if got := p.run(home, "", nil, "--yes", "go"); got.code != 0 {
				t.Errorf("got %+v", got)
			}
		})
	}
	running.Wait()
	var rows, last, sessions int
	err := openVault(t, home).QueryRow("SELECT count(*), max(seq), count(DISTINCT session) FROM messages").Scan(&rows, &last, &sessions)
	if err != nil || rows != processes*messagesEach || last != rows || sessions != processes {
		t.Errorf("got %d messages up to key %d in %d sessions, error %v", rows, last, sessions, err)
	}
	for path, want := range map[string]os.FileMode{".tai": 0o700, ".tai/vault.db": 0o600} {
		if info, err := os.Stat(filepath.Join(home, path)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v, want mode %v", path, info, err, want)
		}
	}
}

func (p program) testUnusableVault(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, ".tai/vault.db")
	refused := func(want string) {
		t.Helper()
		before, _ := os.ReadFile(path)
		if got := p.run(home, "", nil, "go"); got.code != 1 || !strings.HasPrefix(got.stderr, "tai: vault "+path+": "+want) {
			t.Errorf("got %+v, want %q", got, want)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
			t.Errorf("the refused vault changed (%v)", err)
		}
	}
	p.run(home, "", nil, "go")
	if _, err := openVault(t, home).Exec("PRAGMA user_version = 2"); err != nil {
		t.Fatal(err)
	}
	refused("its schema version is 2, and this tai knows only 1")
	if err := os.WriteFile(path, bytes.Repeat([]byte("junk"), 1024), 0o600); err != nil {
		t.Fatal(err)
	}
	refused("file is not a database\n")
}
