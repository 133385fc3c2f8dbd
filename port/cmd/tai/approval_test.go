package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The tests of this file do what a script cannot: act at a given moment, or type a very long line.

func sayResult(result string) string { return result }

func (p program) testTypedWhileThinking(t *testing.T) {
	thinking, typed := make(chan struct{}, 2), make(chan struct{})
	reply := callThenSay("shell", `{"command": ": > ran"}`, sayResult)
	home := t.TempDir()
	user := p.against(t, func(w http.ResponseWriter, r *http.Request) {
		thinking <- struct{}{}
		<-typed
		reply(w, r)
	}).startChat(t, home, "go")
	<-thinking
	fmt.Fprint(user.keys, "y\n")
	user.see("y\r\n") // The echo shows that the terminal has the line.
	close(typed)
	user.see("instead] ")
	fmt.Fprint(user.keys, "n\n")
	user.see("denied: the user said no")
	user.wantExit(0)
	if _, err := os.Stat(filepath.Join(home, "ran")); err == nil {
		t.Error("the command ran")
	}
}

func (p program) testSavedDuringApproval(t *testing.T) {
	home := t.TempDir()
	save := func(content string) {
		if err := os.WriteFile(filepath.Join(home, "f"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("old")
	user := p.against(t, callsThenSays("Done.", map[string][][2]string{"go": {
		{"edit_file", `{"path": "f", "old": "old", "new": "new"}`},
		{"write_file", `{"path": "f", "content": "new"}`},
		{"delete_file", `{"path": "f"}`},
	}})).startChat(t, home, "go")
	saved := "old"
	for range 3 {
		user.see("instead] ")
		if got, err := os.ReadFile(filepath.Join(home, "f")); string(got) != saved {
			t.Fatalf("the file holds %q (%v), want %q", got, err, saved)
		}
		saved += " and mine"
		save(saved)
		fmt.Fprint(user.keys, "y\n")
	}
	user.see("Done.")
	user.wantExit(0)
	if got, err := os.ReadFile(filepath.Join(home, "f")); string(got) != saved {
		t.Errorf("the file holds %q (%v), want %q", got, err, saved)
	}
}

func (p program) testLongInput(t *testing.T) {
	long := strings.Repeat("k7", 2500)
	user := p.against(t, callsThenSays("Done.", map[string][][2]string{"go": {
		{"ask_user", `{"question": "Key?", "secret": "K"}`},
		{"shell", `{"command": "echo ${#K} characters"}`},
	}})).startChat(t, t.TempDir(), "go")
	user.see("[kept as the secret K] ")
	fmt.Fprintln(user.keys, long)
	user.see("instead] ")
	fmt.Fprintln(user.keys, long)
	user.see("a terminal cuts a line at 4095 bytes")
	user.see("instead] ")
	fmt.Fprintln(user.keys, "y")
	user.see("| 5000 characters")
	user.see("Done.")
	user.wantExit(0)
}
