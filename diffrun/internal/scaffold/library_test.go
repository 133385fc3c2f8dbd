package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// olderWorker writes a worker as another release would have: one file of its library differs, one is missing, and one
// is extra. It returns the folder, and the files that this release writes.
func olderWorker(t *testing.T) (folder string, current map[string]string) {
	plan := newPlan(t.TempDir())
	must(t, plan.write())
	current = readTree(t, plan.Worker)
	files, err := libraryFiles()
	must(t, err)
	library := filepath.Join(plan.Worker, libraryModule)
	for _, name := range []string{"port/py/str.go", "port/py/gone.go"} {
		files[name] = []byte("package py // older\n")
		writeFile(t, filepath.Join(library, name), string(files[name]))
	}
	delete(files, "port/py/html/html.go")
	must(t, os.Remove(filepath.Join(library, "port/py/html/html.go")))
	writeFile(t, filepath.Join(library, manifestName), string(manifestOf(files).encode()))
	return plan.Worker, current
}

func TestUpdateRenewsOnlyTheLibrary(t *testing.T) {
	worker, want := olderWorker(t)
	own := map[string]string{
		"functions.go":            "package main // mine\n",
		"main.go":                 "package main // mine too\n",
		"go.mod":                  want["go.mod"] + "\nrequire example.com/app v0.0.0\n",
		"taidiff/port/py/mine.go": "package py\n",
	}
	for name, content := range own {
		writeFile(t, filepath.Join(worker, name), content)
	}
	maps.Copy(want, own)
	for _, wantChanged := range []int{3, 0} {
		changed, err := Update(worker)
		if err != nil || changed != wantChanged {
			t.Errorf("got %d changes and %v, want %d", changed, err, wantChanged)
		}
		if diff := cmp.Diff(want, readTree(t, worker)); diff != "" {
			t.Errorf("files (-want +got):\n%s", diff)
		}
	}
}

func TestUpdateRestoresADeletedLibrary(t *testing.T) {
	worker, want := olderWorker(t)
	must(t, os.RemoveAll(filepath.Join(worker, libraryModule)))
	_, err := Update(worker)
	must(t, err)
	if diff := cmp.Diff(want, readTree(t, worker)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestRefusedUpdateChangesNothing(t *testing.T) {
	for _, c := range []struct{ reason, file, content, message string }{
		{"an edited file", "taidiff/port/py/int.go", "package py // mine\n", "wrote them: port/py/int.go;"},
		{"an edited file that would go", "taidiff/port/py/gone.go", "package py // mine\n", "port/py/gone.go"},
		{"the user's file where a new one goes", "taidiff/port/py/html/html.go", "mine", "port/py/html/html.go"},
		{"a newer manifest", "taidiff/manifest.json", `{"format": 2}`, "a newer diffrun"},
		{"a damaged manifest", "taidiff/manifest.json", "<<<<<<< HEAD\n", "manifest.json: invalid character"},
		{"a path that leaves the library", "taidiff/manifest.json", `{"sha256": {"../main.go": ""}}`, "../main.go"},
		{"a self-contained worker", "go.mod", "module worker\n\ngo 1.22\n", "no copy of port/py"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			worker, _ := olderWorker(t)
			writeFile(t, filepath.Join(worker, c.file), c.content)
			before := readTree(t, worker)
			if _, err := Update(worker); err == nil || !strings.Contains(err.Error(), c.message) {
				t.Errorf("got %v, want an error with %q", err, c.message)
			}
			if diff := cmp.Diff(before, readTree(t, worker)); diff != "" {
				t.Errorf("files (-before +after):\n%s", diff)
			}
		})
	}
}
