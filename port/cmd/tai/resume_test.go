package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// waitForGo holds a command until the test makes the file "go", or removes the folder.
const waitForGo = "touch waiting; while [ -e waiting ] && [ ! -e go ]; do sleep 0.02; done"

// against gives the same program with another model.
func (p program) against(t *testing.T, model http.HandlerFunc) program {
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	return program{p.argv, server.URL}
}

// threeCalls asks for commands that log a, b and c, with more in the second, and then answers with all that
// the user and the tools have said.
func threeCalls(more string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var said, calls []string
		for _, message := range request.Messages {
			if message.Role == "user" || message.Role == "tool" {
				said = append(said, strings.TrimPrefix(message.Content, "Exit code: 0\n"))
			}
		}
		if len(said) > 1 {
			fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, strings.Join(said, "|"))
			return
		}
		for _, command := range []string{"printf a | tee -a log", "printf b | tee -a log; " + more, "printf c | tee -a log"} {
			calls = append(calls, fmt.Sprintf(`{"index": %d, "function": {"name": "shell", "arguments": {"command": %q}}}`, len(calls), command))
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"tool_calls": [%s]}}]}`, strings.Join(calls, ","))
	}
}

// command prepares a run that the test starts, and that ends with the test at the latest.
func (p program) command(t *testing.T, home string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), p.argv[0], slices.Concat(p.argv[1:], args)...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "OPENAI_BASE_URL=" + p.url + "/v1"}
	return cmd
}

// startHeld starts a turn and returns when its second command is running.
func (p program) startHeld(t *testing.T, home string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(t, home, "--yes", "count")
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for limit := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(home, "waiting")); err == nil {
			return cmd, &stderr
		} else if time.Now().After(limit) {
			t.Fatal("the second command never started")
		}
	}
}

func wantLog(t *testing.T, home, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(home, "log")); string(got) != want {
		t.Errorf("the commands logged %q (%v), want %q", got, err, want)
	}
}

func (p program) testKilled(t *testing.T) {
	p, home := p.against(t, threeCalls(waitForGo)), t.TempDir()
	cmd, _ := p.startHeld(t, home)
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); fmt.Sprint(err) != "signal: killed" {
		t.Fatalf("the program ended with %v", err)
	}
	wantLog(t, home, "ab")
	if got := p.run(t.TempDir(), "", []string{"HOME=" + home}, "--resume"); !strings.Contains(got.stderr, "no session to resume") {
		t.Errorf("in another folder: got %+v", got)
	}
	got := p.run(home, "", nil, "--yes", "--resume")
	if !strings.HasPrefix(got.stdout, "count|a|error: tai was stopped while") || !strings.HasSuffix(got.stdout, "|c\n") || got.code != 0 {
		t.Errorf("got %+v", got)
	}
	if next := p.run(home, "", nil, "-r", "more"); next.stdout != strings.TrimSpace(got.stdout)+"|more\n" {
		t.Errorf("with a further prompt: got %+v", next)
	}
	wantLog(t, home, "abc")
}

func (p program) testResumedWhileRunning(t *testing.T) {
	p, home := p.against(t, threeCalls(waitForGo)), t.TempDir()
	cmd, stderr := p.startHeld(t, home)
	if got := p.run(home, "", nil, "--yes", "--resume"); got.code != 0 {
		t.Errorf("got %+v", got)
	}
	if err := os.WriteFile(filepath.Join(home, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "another tai has resumed this turn") {
		t.Errorf("the first program ended with %v: %s", err, stderr)
	}
	if got := p.run(home, "", nil, "--yes", "--resume"); !strings.HasPrefix(got.stdout, "count|a|") || got.code != 0 {
		t.Errorf("resuming what both wrote: got %+v", got)
	}
	wantLog(t, home, "abc")
}

func (p program) testDeadlineBetweenCalls(t *testing.T) {
	p, home := p.against(t, threeCalls("sleep 1")), t.TempDir()
	if got := p.run(home, "", []string{"TAI_DEADLINE=1"}, "--yes", "count"); got.code != 1 {
		t.Errorf("got %+v", got)
	}
	if log, _ := os.ReadFile(filepath.Join(home, "log")); bytes.Contains(log, []byte("c")) {
		t.Error("a call was started after the deadline")
	}
	if got := p.run(home, "", nil, "--yes", "--resume"); got.stdout != "count|a|b|c\n" {
		t.Errorf("got %+v", got)
	}
	wantLog(t, home, "abc")
}

func (p program) testUpdateModels(t *testing.T) {
	p = p.against(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": [{"id": "tiny\u001b"}]}`) })
	if got := p.run(t.TempDir(), "", nil, "update-models"); !strings.HasPrefix(got.stdout, `tiny\x1b (new)`) || got.code != 0 {
		t.Errorf("got %+v", got)
	}
	if got := p.run(t.TempDir(), "", nil, "update-models", "now"); got.code != 2 {
		t.Errorf("with an argument: got %+v", got)
	}
}
