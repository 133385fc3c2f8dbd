package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/port/internal/host"
	"taidiff/port/internal/vault"
)

func ragHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	h := &host.Host{Env: map[string]string{"HOME": home}, Clock: host.SystemClock{}, Ports: &host.Ports{}}
	store, err := vault.Open(h, "main")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if _, err := store.SaveNote(vault.Note{Kind: "memory", Key: "pet", Body: "otter"}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, "q.jsonl"), []byte(`{"query": "otters", "relevant": ["memory:pet"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

// The two sides share one vault: the port saves the note and reads the index that the stand-in makes.
func TestRagCommand(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "tai")
	output(t, "go", "build", "-o", binary, ".")
	standin, err := filepath.Abs("../../../oracle/tai.py")
	if err != nil {
		t.Fatal(err)
	}
	python := output(t, "python3", "-c", "import sys; print(sys.executable)")
	home := ragHome(t)
	for _, c := range []struct {
		words, shown string
		code         int
	}{
		{"stats", "memories     1\n", 0},
		{"stats --json", `"common_terms": {"otter": 1, "pet": 1}}`, 0},
		{"eval q.jsonl", "1.000000  1.000000  1.000000  mean of 1 at k = 10\n", 0},
		{"eval --json -k 3 q.jsonl", `{"k": 3, "recall": 1.0,`, 0},
		{"eval q.jsonl -k 0", "tai: k must be from 1 to 100", 1},
		{"eval gone.jsonl", "No such file or directory", 1},
		{"eval", "usage", 2},
		{"stats more", "usage", 2},
		{"polish", "usage", 2},
	} {
		args := strings.Fields("rag " + c.words)
		ref := program{argv: []string{python, "-B", standin}}.run(home, "", nil, args...)
		port := program{argv: []string{binary}}.run(home, "", nil, args...)
		for _, got := range []outcome{ref, port} {
			if got.code != c.code || !strings.Contains(got.stdout+got.stderr, c.shown) || got.stdout != ref.stdout {
				t.Errorf("tai rag %s: want code %d and %q from both\nref  %+v\nport %+v", c.words, c.code, c.shown, ref, port)
			}
		}
	}
}
