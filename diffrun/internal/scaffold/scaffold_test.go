package scaffold

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"taidiff/diffrun/internal/side"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// readTree returns the content of each file below a folder, by its path in there.
func readTree(t *testing.T, folder string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		tree[name] = string(content)
		return err
	}))
	return tree
}

func newPlan(folder string) Plan {
	return Plan{
		File:   filepath.Join(folder, "diffrun.toml"),
		Worker: filepath.Join(folder, "tools", "worker"),
		Module: filepath.Join(folder, "ref.py"),
		Python: cmp.Or(os.Getenv("PYTHON"), "python3"),
	}
}

func TestSignatures(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/signatures.txtar")
	must(t, err)
	var module strings.Builder
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".py") {
			module.Write(file.Data)
		}
	}
	plan := newPlan(t.TempDir())
	writeFile(t, plan.Module, module.String())
	must(t, Init(t.Context(), &plan, nil))
	got := map[string]string{}
	for _, f := range plan.Functions {
		got[f.Name+".toml"] = strings.Join(entry(f), "\n") + "\n"
		got[f.Name+".go"] = stub("f", f.Description)
	}
	for _, want := range archive.Files {
		if !strings.HasSuffix(want.Name, ".py") && got[want.Name] != string(want.Data) {
			t.Errorf("%s: got\n%swant\n%s", want.Name, got[want.Name], want.Data)
		}
	}
}

func TestStubsHaveDistinctNames(t *testing.T) {
	var functions []Function
	for _, name := range []string{"clip", "_clip", "Tools.clip"} {
		functions = append(functions, Function{Description: side.Description{Name: name}})
	}
	source, err := stubs(functions)
	must(t, err)
	for _, want := range []string{"func portClip(", "func portClip_(", "func portToolsClip("} {
		if strings.Count(string(source), want) != 1 {
			t.Errorf("want %q once in\n%s", want, source)
		}
	}
}

func TestEnclosingModule(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/modules.txtar")
	must(t, err)
	root := t.TempDir()
	for _, file := range archive.Files {
		project, name, isWanted := strings.Cut(file.Name, "/want/")
		if !isWanted {
			writeFile(t, filepath.Join(root, file.Name), string(file.Data))
			continue
		}
		files, err := newPlan(filepath.Join(root, project)).workerFiles()
		must(t, err)
		if got := string(files[name]); got != string(file.Data) {
			t.Errorf("%s: got\n%swant\n%s", file.Name, got, file.Data)
		}
	}
}

func TestFailedWriteCanBeRepeated(t *testing.T) {
	folder := t.TempDir()
	plan := newPlan(folder)
	plan.File = filepath.Join(folder, "zfile", "diffrun.toml") // It sorts after the worker, so it is written last.
	writeFile(t, filepath.Dir(plan.File), "no folder")
	if err := plan.write(); err == nil {
		t.Fatal("got no error for a project file below a file")
	}
	if left := readTree(t, folder); len(left) != 1 {
		t.Errorf("got %d files, want only the user's", len(left))
	}
	plan.File = filepath.Join(folder, "diffrun.toml")
	must(t, plan.check())
	must(t, plan.write())
}
