package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"taidiff/cases"
)

const capturedKey = "the-users-own-key"

// runCapture captures a command in dir, with two prompts on its stdin.
func runCapture(dir, upstream, to string, command ...string) (string, error) {
	args := append([]string{"capture", "--upstream", upstream, "--to", to, "--"}, command...)
	cmd := exec.Command(filepath.Join(bin, "diffrun"), args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "OPENAI_API_KEY="+capturedKey)
	cmd.Stdin = strings.NewReader("look around\nthanks\n")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestCaptureReplaysOnBothSides(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const call = `{"id": "c", "type": "function", "function": {"name": "peek", "arguments": "{}"}}`
		switch requests.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "0")
			http.Error(w, "slow down, "+r.Header.Get("Authorization"), http.StatusTooManyRequests)
		case 2:
			fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "tool_calls": [%s]}}]}`, call)
		default:
			fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": "at %s"}}]}`, r.URL.Path)
		}
	}))
	defer upstream.Close()
	agent, _ := filepath.Abs("testdata/programs/agent.py")
	work, project := t.TempDir(), t.TempDir()
	write := func(path, text string) {
		if err := cases.WriteFile(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	write(filepath.Join(work, "notes.txt"), "my key is "+capturedKey)
	to := filepath.Join(project, "scripts", "real.toml")
	out, err := runCapture(work, upstream.URL+"/api/v1", to, python, "-S", agent)
	if err != nil || !strings.Contains(out, "at /api/v1/chat/completions\n") ||
		!strings.Contains(out, "(turns: 2, replies: 4, files: 1)") {
		t.Fatalf("%v\n%s", err, out)
	}
	if text, _ := os.ReadFile(to); strings.Contains(string(text), capturedKey) {
		t.Errorf("the key is in the script:\n%s", text)
	}
	for fault, want := range map[string]int{"none": 0, "forget": 1} {
		write(filepath.Join(project, "diffrun.toml"), fmt.Sprintf(`conversations = "scripts"
reference = { command = ["{python}", "-S", %q], session = true }
port = { command = ["{python}", "-S", %[1]q], session = true, env = { FAULT = %q } }`, agent, fault))
		if code, out, _ := diffrun(t, project, "replay", to); code != want {
			t.Errorf("with the fault %q, the exit code is %d\n%s", fault, code, out)
		}
	}

	upstream.Close()
	fresh := filepath.Join(project, "fresh.toml")
	for want, args := range map[string][]string{
		"exists":                        {upstream.URL, to, "true"},
		"--upstream needs":              {"127.0.0.1", fresh, "true"},
		"cannot run no-such-program":    {upstream.URL, fresh, "no-such-program"},
		"sent no model request":         {upstream.URL, fresh, "true"},
		"the upstream gave no response": {upstream.URL, fresh, python, "-S", agent},
	} {
		out, err := runCapture(work, args[0], args[1], args[2:]...)
		if _, missing := os.Stat(fresh); err == nil || missing == nil || !strings.Contains(out, want) {
			t.Errorf("want the error %q and no script; got %v\n%s", want, err, out)
		}
	}
}
