package cases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

// FuzzLoad feeds any bytes to the readers of saved cases, scripts and examples. An error names the file, a script's
// files stay in their folders, and what loads survives being saved.
func FuzzLoad(f *testing.F) {
	f.Add(`{"format": 1, "suite": "len", "args": ["\ud800", NaN, {"$py": "bytes", "v": "\u00ff"}], `+
		`"kwargs": {"a": 1.0}, "want": {"ok": 1}}`, false)
	f.Add(`{"format": 1, "suite": "conversation.generated", `+
		`"script": {"turns": ["hi", {"advance": 1}], "replies": [{"text": "x"}]}}`, false)
	f.Add(`{"fn": "f", "args": [1], "raises": "ValueError: no"}`+"\n"+
		`{"fn": "g", "args": [], "kwargs": {"a": null}, "want": 2}`, false)
	f.Add(`{"format": 2, "suite": "Stack", "args": [], "calls": [{"method": "push", "args": [1]}]}`, false)
	full, err := os.ReadFile("testdata/scripts/full.toml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(full), true)
	f.Add(scriptJSON(fullScript(f)), false)
	f.Add("turns = ['hi']\nfiles = { 'a.txt' = 'x' }\nsymlinks.'{home}/d/l' = '../b'\n"+
		"[[replies]]\ncalls = [{ name = 'f', arguments = '{' }]\n", true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		path := filepath.Join(dir, map[bool]string{false: "case.json", true: "case.toml"}[isTOML])
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadExamples(path); err != nil && !strings.Contains(err.Error(), path) {
			t.Fatalf("the error does not name the file of examples: %v", err)
		}
		record, err := Load(path)
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if !filepath.IsLocal(record.FileName()) {
			t.Fatalf("%q would be saved outside its folder, as %s", record.Suite, record.FileName())
		}
		if record.Script != nil {
			expanded := record.Script.Expand(map[string]string{"home": "/s/h", "workspace": "/s/w", "url": "u"})
			for _, entry := range expanded.Entries() {
				at := filepath.Clean(entry.Path)
				if !filepath.IsLocal(at) && !strings.HasPrefix(at+"/", "/s/h/") && !strings.HasPrefix(at+"/", "/s/w/") {
					t.Fatalf("%q is outside the script's folders", entry.Path)
				}
			}
		}
		saved := filepath.Join(dir, "saved.json")
		if err := record.Save(saved, dir); err != nil {
			t.Fatal(err)
		}
		again, err := Load(saved)
		sameInput := again.Suite == record.Suite && wire.Equal(again.Input(), record.Input())
		if err != nil || !sameInput || !wire.Equal(again.Want, record.Want) {
			t.Fatalf("%s came back as %s, %v", wire.Encode(record.Input()), wire.Encode(again.Input()), err)
		}
	})
}
