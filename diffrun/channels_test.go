package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// TestEachChannel plants a difference that only one channel shows, and follows it from the run to its replay.
func TestEachChannel(t *testing.T) {
	t.Parallel()
	const workers = `
[reference]
module = "agent.py"
adapter = "adapter.py"
[port]
module = "agent.py"
adapter = "adapter.py"
env = { FAULT = %q }`
	const commands = `
[reference]
command = ["{python}", "-S", "{project}/agent.py", "{prompt}"]
[port]
command = ["{python}", "-S", "{project}/agent.py", "{prompt}"]
env = { FAULT = %q }`
	for _, test := range []struct{ channel, sides, where string }{
		{"schemas", workers, "@fromstr.0.function.description"},
		{"messages", workers, ".seen"},
		{"requests", workers, ".body.@fromstr.temperature"},
		{"events", workers, "main"},
		{"audit", workers, ":audit"},
		{"rows", workers, ":notes.0.text"},
		{"files", workers, "notes\\.txt.content"},
		{"result", workers, "answers."},
		{"crash", workers, "port"},
		{"timeout", workers, "port"},
		{"stdout", commands, "0"},
		{"exit", commands, "0"},
	} {
		t.Run(test.channel, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/tinyagent")); err != nil {
				t.Fatal(err)
			}
			project := func(fault string) {
				text := `conversations = "scripts"` + fmt.Sprintf(test.sides, fault)
				if fault == "timeout" {
					text = "timeout = 4\n" + text
				}
				if err := os.WriteFile(filepath.Join(dir, "diffrun.toml"), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			project(test.channel)
			code, out, report := diffrun(t, dir, "run")
			found := report.Get(`findings.#(channel=="` + test.channel + `")`)
			if code != 1 || report.Get("findings.#").Int() != 1 || !strings.Contains(found.Get("where").String(), test.where) {
				t.Fatalf("exit code %d; want one finding on %s at %s\n%s", code, test.channel, test.where, out)
			}
			if test.channel == "rows" && !strings.Contains(out, "map[string]string") {
				t.Errorf("the row is not shown\n%s", out)
			}
			path := found.Get("case").String()
			saved, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if script := gjson.GetBytes(saved, "script"); script.Get("turns.#").Int() != 1 || script.Get("files").Exists() {
				t.Errorf("the script did not shrink to one turn with no files:\n%s", saved)
			}
			if code, out, report = diffrun(t, dir, "replay", path); code != 1 || report.Get("findings.0.channel").String() != test.channel {
				t.Errorf("the replay gives exit code %d\n%s", code, out)
			}
			project("")
			if code, out, report = diffrun(t, dir, "run"); code != 0 || report.Get("totals.match").Int() != 2 {
				t.Errorf("once mended, exit code %d; want the script and the saved case to match\n%s", code, out)
			}
		})
	}
}
