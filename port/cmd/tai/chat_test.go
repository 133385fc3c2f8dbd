package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// inTerminal runs its arguments on a pseudo-terminal that is joined to its own standard streams.
const inTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"

// chatUser sees a program's terminal and types at it.
type chatUser struct {
	*testing.T
	cmd    *exec.Cmd
	keys   io.Writer
	screen *bufio.Reader
}

func (p program) startChat(t *testing.T, home string, args ...string) chatUser {
	t.Helper()
	p.argv = append([]string{output(t, "python3", "-c", "import sys; print(sys.executable)"), "-c", inTerminal}, p.argv...)
	cmd := p.command(t, home, args...)
	keys, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	screen, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop() })
	return chatUser{t, cmd, keys, bufio.NewReader(screen)}
}

// see reads up to the wanted text, and gives all that it read.
func (u chatUser) see(want string) (seen string) {
	u.Helper()
	for !strings.HasSuffix(seen, want) {
		r, _, err := u.screen.ReadRune()
		if err != nil {
			u.Fatalf("saw %q, want %q", seen, want)
		}
		seen += string(r)
	}
	return seen
}

func (u chatUser) enter(keys string) {
	u.Helper()
	u.see("> ")
	fmt.Fprint(u.keys, keys)
}

func (u chatUser) wantExit(code int) {
	u.Helper()
	if err := u.cmd.Wait(); u.cmd.ProcessState.ExitCode() != code {
		u.Errorf("the chat ended with %v, want code %d", err, code)
	}
}

func (p program) testChat(t *testing.T) {
	proceed := make(chan struct{}, 1)
	p = p.against(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(string(body), "second try") {
			http.Error(w, "not yet", http.StatusForbidden)
			return
		}
		fmt.Fprint(w, "data: {\"choices\": [{\"delta\": {\"content\": \"early\"}}]}\n\n")
		w.(http.Flusher).Flush()
		select {
		case <-proceed:
			fmt.Fprint(w, "data: {\"choices\": [{\"delta\": {\"content\": \" late\"}}]}\n\ndata: [DONE]\n\n")
		case <-r.Context().Done():
		}
	})
	home := t.TempDir()
	user := p.startChat(t, home)
	user.enter("\n")
	user.enter("first try\n")
	user.see("tai: HTTP 403: not yet")
	user.enter("second try\n")
	user.see("early")
	fmt.Fprint(user.keys, "\x03")
	user.wantExit(130)

	user = p.startChat(t, home, "--resume")
	user.see("early")
	proceed <- struct{}{}
	if rest := user.see("> "); rest != " late\r\n> " {
		t.Errorf("the answer ended with %q", rest)
	}
	fmt.Fprint(user.keys, "/exit\n")
	user.wantExit(0)
}
