package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestToolsOfBothAgents(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(fetchingModel))
	defer server.Close()
	binary := filepath.Join(t.TempDir(), "tai")
	output(t, "go", "build", "-o", binary, ".")
	standin, err := filepath.Abs("../../../oracle/tai.py")
	if err != nil {
		t.Fatal(err)
	}
	python := output(t, "python3", "-c", "import sys; print(sys.executable)")
	for side, argv := range map[string][]string{"port": {binary}, "ref": {python, standin}} {
		p := program{argv, server.URL}
		t.Run(side+"/tai tool", p.testToolCommand)
		t.Run(side+"/shared run log", p.testSharedRunLog)
		t.Run(side+"/failed connections", p.testFailedFetches)
		t.Run(side+"/redirect to another origin", p.testRedirectElsewhere)
	}
}

func repoWithTools(t *testing.T) string {
	t.Helper()
	repo := t.TempDir()
	if err := os.CopyFS(filepath.Join(repo, ".adh"), os.DirFS("testdata/adh")); err != nil {
		t.Fatal(err)
	}
	return repo
}

func (p program) testToolCommand(t *testing.T) {
	repo := repoWithTools(t)
	for _, c := range []struct {
		args string
		want outcome
	}{
		{"tool list", outcome{"fails\tnothing\nnaps\ttime passes\n", "", 0}},
		{"tool run fails", outcome{"", "tai: denied: nobody is there to approve this; the user can pass --yes\n", 1}},
		{"--yes tool run fails", outcome{"é\n", "why\ntai: tool 'fails' failed (exit 7)\n", 7}},
		{"tool run other -y", outcome{"", "tai: no tool has the id 'other'; see tai tool list\n", 10}},
		{"tool run naps -y", outcome{"", "", 0}},
		{"tool", outcome{"", "tai: usage: tai tool list [--json] | run ID [--jsonl] | doctor | init | kpi\n", 2}},
	} {
		if got := p.run(repo, "", nil, strings.Fields(c.args)...); got != c.want {
			t.Errorf("tai %s: got %+v, want %+v", c.args, got, c.want)
		}
	}
	// The log began with one run of 0 ms, so the mean passes 20 only if the nap of 50 ms was measured.
	if got := p.run(repo, "", nil, "tool", "kpi"); !strings.HasPrefix(got.stdout, "naps: run_duration_ms is ") || got.code != 0 {
		t.Errorf("tai tool kpi: got %+v", got)
	}
}

func (p program) testSharedRunLog(t *testing.T) {
	const processes = 3
	repo := repoWithTools(t)
	var running sync.WaitGroup
	for range processes {
		running.Go(func() { p.run(repo, "", nil, "--yes", "tool", "run", "fails") })
	}
	running.Wait()
	log, err := os.ReadFile(filepath.Join(repo, ".adh/tool-runs.json"))
	if got := strings.Count(string(log), `"tool": "fails"`); got != processes {
		t.Errorf("got %d runs in the log, want %d (%v)", got, processes, err)
	}
}
