package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// callThenSay makes one call, and then streams what say makes of its result, a character at a time.
func callThenSay(tool, arguments string, say func(result string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		last := request.Messages[len(request.Messages)-1]
		if last.Role != "tool" {
			fmt.Fprintf(w, `{"choices": [{"message": {"tool_calls": [{"function": {"name": %q, "arguments": %s}}]}}]}`, tool, arguments)
			return
		}
		for _, char := range say(last.Content) {
			fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": {\"content\": %q}}]}\n\n", string(char))
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func (p program) testSecretOnTerminal(t *testing.T) {
	const value = "tok-9f8e7d"
	home, say := t.TempDir(), func(string) string { return "It is " + value + ", not tok-" }
	user := p.against(t, callThenSay("ask_user", `{"question": "Token?", "secret": "TOKEN"}`, say)).startChat(t, home)
	user.enter("log in\n")
	user.see("[kept as the secret TOKEN] ")
	fmt.Fprintln(user.keys, value)
	if seen := user.see("> "); strings.Contains(seen, value) || strings.Count(seen, "It is [secret:TOKEN], not tok-") != 1 {
		t.Errorf("the terminal showed %q, want the masked answer once and no echo", seen)
	}

	other := p.against(t, callThenSay("list_secrets", `{}`, say)).run(home, "", nil, "again")
	if other.stdout != "It is [secret:TOKEN], not tok-\n" {
		t.Errorf("another process on the vault gave %+v, want the value masked", other)
	}
	fmt.Fprint(user.keys, "\x04")
	user.wantExit(0)
}

func (p program) testFlood(t *testing.T) {
	const printed, kept = 512 << 20, 8 << 20
	arguments := fmt.Sprintf(`{"command": "yes 0123456789abcde | head -c %d", "timeout": 1200}`, printed)
	lastLine := func(result string) string { return result[strings.LastIndex(result, "\n")+1:] }
	cmd := p.against(t, callThenSay("shell", arguments, lastLine)).command(t, t.TempDir(), "--yes", "print")
	answer, err := cmd.Output()
	if want := fmt.Sprintf("met the cap: %d bytes", printed-kept); err != nil || !strings.Contains(string(answer), want) {
		t.Fatalf("got %q, %v, want %q", answer, err, want)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	t.Logf("peak memory: %d MiB", peak>>20)
	if peak > printed/2 {
		t.Errorf("%d bytes of output took %d of memory", printed, peak)
	}
}
