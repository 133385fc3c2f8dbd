package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// callsThenSays is a model that makes the calls listed for its prompt, each a name and arguments, and then answers.
func callsThenSays(answer string, tasks map[string][][2]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		delta := map[string]any{"content": answer}
		if calls, step := tasks[request.Messages[1].Content], len(request.Messages)/2-1; step < len(calls) {
			function := map[string]any{"name": calls[step][0], "arguments": calls[step][1]}
			delta = map[string]any{"tool_calls": []any{map[string]any{"id": fmt.Sprint("c", step), "function": function}}}
		}
		encoded, _ := json.Marshal(delta)
		fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s}]}\n\ndata: [DONE]\n\n", encoded)
	}
}

func (p program) with(env ...string) program {
	return program{slices.Concat([]string{"/usr/bin/env", "PATH=" + os.Getenv("PATH")}, env, p.argv), p.url}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("waited a minute until %s", what)
		}
	}
}

func (p program) testStyledTerminal(t *testing.T) {
	home := t.TempDir()
	p = p.against(t, callsThenSays("# Title\n\n**b\x1b[2J** &#27;[2J [a](<\x1b]0;t\a>)\n", map[string][][2]string{"go": {
		{"store_secret", `{"name": "KEY", "value": "styled-secret"}`},
		{"write_file", `{"path": "a", "content": "\u001b[8mstyled-secret\n"}`},
		{"shell", `{"command": "printf '\\033]52;c;eA==\\007\\033[2J\\007%s\\n' $KEY; until test -e seen; do sleep 0.02; done"}`},
	}}))
	user := p.with("TERM=xterm").startChat(t, home, "--yes", "go")
	screen := user.see("[secret:KEY]") + user.see("[secret:KEY]") + user.see(" working")
	if err := os.WriteFile(filepath.Join(home, "seen"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(user.screen)
	user.wantExit(0)
	screen += string(rest)
	for _, want := range []string{
		"\x1b[32m+\\x1b[8m[secret:KEY]\x1b[0m", "\x1b[2m  | \\x07[secret:KEY]\x1b[0m", "\x1b[1;4mTitle\x1b[0m", "&#27;[2J",
	} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in %q", want, screen)
		}
	}
	if strings.Contains(string(rest), " working\x1b[1;4m") {
		t.Errorf("the spinner was left in front of the answer: %q", rest)
	}
	own := regexp.MustCompile(`\x1b\[(?:[0-4]|3[1267])(?:;[1-4])*m|\r\x1b\[K`)
	if left := own.ReplaceAllString(screen, ""); strings.ContainsAny(left, "\x1b\a") || strings.Contains(left, "styled-secret") {
		t.Errorf("a sequence or a secret got through: %q", left)
	}
}

func (p program) testOutputWaitsForAnswer(t *testing.T) {
	home := t.TempDir()
	p = p.against(t, callsThenSays("Done.", map[string][][2]string{
		"go":   {{"fork", `{"task": "side"}`}, {"ask_user", `{"question": "Well?"}`}},
		"side": {{"shell", `{"command": "until test -e asked; do sleep 0.02; done; echo aside"}`}, {"write_file", `{"path": "said", "content": ""}`}},
	}))
	user := p.with().startChat(t, home, "--yes", "go")
	user.see("Answer: ")
	if err := os.WriteFile(filepath.Join(home, "asked"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the sub-agent had run its command", func() bool { _, err := os.Stat(filepath.Join(home, "said")); return err == nil })
	fmt.Fprint(user.keys, "fine\n")
	if seen := user.see("aside\r\n"); !regexp.MustCompile(`^fine\r\n  main-\w+ \| aside\r\n$`).MatchString(seen) {
		t.Errorf("after the question came %q", seen)
	}
	user.wantExit(0)
}

func (p program) testTmuxEndsWithAgent(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("TAIDIFF_LIVE") == "" {
		t.Skip("needs tmux: apt-get install tmux")
	}
	for name, last := range map[string]string{"exit": "true", "kill": "kill -KILL $PPID"} {
		home := t.TempDir()
		sockets, err := os.MkdirTemp("", "s") // a test's own folder is too long for a socket
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(sockets)
		model := callsThenSays("Done.", map[string][][2]string{"go": {
			{"plexer_open", `{"name": "a", "command": "echo $TMUX > server; echo ready; exec cat", "until": "ready"}`},
			{"shell", `{"command": "` + last + `"}`},
		}})
		got := p.against(t, model).with("TMUX_TMPDIR="+sockets).run(home, "", nil, "--yes", "go")
		server, _ := os.ReadFile(filepath.Join(home, "server"))
		fields := strings.Split(string(server), ",")
		if len(fields) != 3 || !strings.HasPrefix(fields[0], sockets) || (got.code == 0) != (name == "exit") {
			t.Fatalf("%s: the server is %q, and the agent gave %+v", name, server, got)
		}
		eventually(t, "the server and its socket were gone after "+name, func() bool {
			left, _ := os.ReadDir(sockets)
			return len(left) == 0 && hasEnded(t, fields[1])
		})
	}
}

func (p program) testSignalEndsCommand(t *testing.T) {
	for name, number := range map[string]syscall.Signal{"TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP} {
		if signal.Ignored(number) {
			continue // the agent would inherit that
		}
		home := t.TempDir()
		model := callsThenSays("Done.", map[string][][2]string{"go": {
			// It writes more than a pipe holds, so the agent is reading by the time of the signal.
			{"shell", `{"command": "sleep 100 & echo $! > child; seq 40000; kill -` + name + ` $PPID; wait"}`},
		}})
		if got := p.against(t, model).with().run(home, "", nil, "--yes", "go"); got.code != 130 {
			t.Errorf("%s: got %+v, want code 130", name, got)
		}
		child, _ := os.ReadFile(filepath.Join(home, "child"))
		eventually(t, "the command was gone after "+name, func() bool { return hasEnded(t, strings.TrimSpace(string(child))) })
	}
}

// hasEnded also holds for a process that nobody has reaped.
func hasEnded(t *testing.T, id string) bool {
	t.Helper()
	pid, err := strconv.Atoi(id)
	if err != nil {
		t.Fatal(err)
	}
	stat, _ := os.ReadFile("/proc/" + id + "/stat")
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}
