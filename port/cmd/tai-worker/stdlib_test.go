package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/port/py"
)

// TestStdlibExamples holds the port to answers recorded from CPython. A line that lists "pythons"
// holds for those releases, and any other for every series.
func TestStdlibExamples(t *testing.T) {
	t.Cleanup(func() { _ = py.SetVersion("3.11") })
	for _, path := range []string{
		"../../../cases/examples/stdlib.jsonl",
		"../../../cases/examples/stdlib-limits.jsonl",
		"../../../cases/examples/stdlib-modules.jsonl",
		"testdata/stdlib-drift.jsonl",
	} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(strings.TrimSpace(string(content)), "\n") {
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), i+1), func(t *testing.T) { checkStdlibExample(t, line) })
		}
	}
}

func checkStdlibExample(t *testing.T, line string) {
	parsed, err := py.Loads(line)
	if err != nil {
		t.Fatal(err)
	}
	example := parsed.(*py.Dict)
	example.Set("id", 1)
	want := py.NewDict("id", 1)
	if value, ok := example.Get("want"); ok {
		want.Set("ok", value)
	} else if raised, ok := example.Get("raises"); ok {
		class, message, _ := strings.Cut(raised.(string), ": ")
		want.Set("error", py.NewDict("type", class, "message", message))
	} else {
		t.Skip("Pythons disagree, so the line records no answer")
	}
	versions, ok := example.Get("pythons")
	if !ok {
		versions = []any{"3.11", "3.12", "3.13", "3.14", "3.15"}
	}
	for _, version := range versions.([]any) {
		if err := py.SetVersion(version.(string)); err != nil {
			t.Fatal(err)
		}
		var reply strings.Builder
		if err := newWorker().Serve(strings.NewReader(py.Dumps(example)), &reply); err != nil {
			t.Fatal(err)
		}
		got, err := py.Loads(reply.String())
		if err != nil || py.Dumps(got) != py.Dumps(want) {
			t.Errorf("Python %s: %.300s\n got %.300s\nwant %.300s", version, line, &reply, py.Dumps(want))
		}
	}
}
