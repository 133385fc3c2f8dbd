package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// releaseHome returns a home that holds a copy of the vault and the capture record that the release wrote.
func releaseHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	if err := os.CopyFS(filepath.Join(home, ".tai"), os.DirFS("../../../testdata/release/tai-home")); err != nil {
		t.Fatal(err)
	}
	return home
}

// testReleaseVault reads what the release stored, through the tools and through --resume.
func (p program) testReleaseVault(t *testing.T) {
	data, err := os.ReadFile("testdata/release-calls.json")
	if err != nil {
		t.Fatal(err)
	}
	var calls []struct {
		Tool      string
		Arguments json.RawMessage
		Want      string
	}
	if err := json.Unmarshal(data, &calls); err != nil {
		t.Fatal(err)
	}
	home := releaseHome(t)
	repeat := func(result string) string { return result }
	for _, call := range calls {
		got := p.against(t, callThenSay(call.Tool, string(call.Arguments), repeat)).run(home, "", nil, "--yes", "go")
		if got.code != 0 || !strings.Contains(got.stdout, call.Want) {
			t.Errorf("%s %s: got %+v, want %q", call.Tool, call.Arguments, got, call.Want)
		}
	}

	requests := make(chan string, 1)
	keepRequest := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- string(body)
		fmt.Fprint(w, `{"choices": [{"message": {"content": "Resumed."}}]}`)
	}
	resume := p.against(t, keepRequest).command(t, home, "--resume", "go on")
	resume.Dir = "/" // The release's session ran there.
	if answer, err := resume.Output(); err != nil || string(answer) != "Resumed.\n" {
		t.Fatalf("--resume gave %q, %v", answer, err)
	}
	request := <-requests
	for _, want := range []string{"/goal store these", "[secret:TOKEN]", "Saved record:trip (Trip)", "All is stored."} {
		if !strings.Contains(request, want) {
			t.Errorf("the resumed history lacks %q", want)
		}
	}
}
