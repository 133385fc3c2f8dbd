package cases

import (
	"os"
	"path/filepath"
	"testing"

	"taidiff/cases/wire"
)

// FuzzLoad feeds any bytes to the readers of saved cases and scripts. What loads must survive being saved.
func FuzzLoad(f *testing.F) {
	f.Add(`{"format": 1, "suite": "len", "args": ["\ud800", NaN, {"$py": "bytes", "v": "\u00ff"}], "kwargs": {"a": 1.0}}`, false)
	f.Add(`{"format": 1, "suite": "conversation.generated", "script": {"turns": ["hi", {"advance": 1}], "replies": [{"text": "x"}]}}`, false)
	f.Add("turns = ['hi']\nfiles = { 'a.txt' = 'x' }\n[[replies]]\ncalls = [{ name = 'f', arguments = '{' }]\n", true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		path := filepath.Join(dir, map[bool]string{false: "case.json", true: "case.toml"}[isTOML])
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		record, err := Load(path)
		if err != nil {
			return
		}
		if !filepath.IsLocal(record.FileName()) {
			t.Fatalf("%q would be saved outside its folder, as %s", record.Suite, record.FileName())
		}
		saved := filepath.Join(dir, "saved.json")
		if err := record.Save(saved, dir); err != nil {
			t.Fatal(err)
		}
		again, err := Load(saved)
		if err != nil || again.Suite != record.Suite || !wire.Equal(again.Input(), record.Input()) {
			t.Fatalf("%s came back as %s, %v", wire.Encode(record.Input()), wire.Encode(again.Input()), err)
		}
	})
}
