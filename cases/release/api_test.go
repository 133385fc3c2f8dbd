package release

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
)

// raisedFormat matches the one change that apidiff calls incompatible and that a release may make: a constant such as
// SavedFormat names the newest format that the build reads, so its value rises.
var raisedFormat = regexp.MustCompile(`^\w+Format: value changed`)

// declarations type-checks packages that are stored as Go declarations with empty function bodies.
type declarations struct {
	sources map[string][]byte         // by import path
	checked map[string]*types.Package // by import path; it starts with the standard packages that the sources import
}

// Import implements types.Importer.
func (d declarations) Import(path string) (*types.Package, error) {
	if pkg, ok := d.checked[path]; ok {
		return pkg, nil
	}
	source, ok := d.sources[path]
	if !ok {
		return nil, fmt.Errorf("package %s is neither stored nor imported by today's code", path)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: d, IgnoreFuncBodies: true}
	pkg, err := config.Check(path, files, []*ast.File{file}, nil)
	if err != nil {
		return nil, err
	}
	d.checked[path] = pkg
	return pkg, nil
}

// breakingChanges compares today's packages with an archive of declarations, and describes each incompatible change.
func breakingChanges(t *testing.T, archive *txtar.Archive, today map[string]*types.Package) []string {
	t.Helper()
	stored := declarations{sources: map[string][]byte{}, checked: map[string]*types.Package{}}
	for _, file := range archive.Files {
		stored.sources[file.Name] = file.Data
	}
	for path, pkg := range today {
		if !strings.HasPrefix(path, "taidiff/") {
			stored.checked[path] = pkg
		}
	}
	var breaking []string
	for _, file := range archive.Files {
		old, err := stored.Import(file.Name)
		if err != nil {
			t.Fatal(err)
		}
		if today[file.Name] == nil {
			breaking = append(breaking, file.Name+": removed")
			continue
		}
		for _, change := range apidiff.Changes(old, today[file.Name]).Changes {
			if !change.Compatible && !raisedFormat.MatchString(change.Message) {
				breaking = append(breaking, file.Name+": "+change.Message)
			}
		}
	}
	return breaking
}

// loadToday returns, by import path, today's importable packages and the standard ones that the release's API names.
func loadToday(t *testing.T) map[string]*types.Package {
	t.Helper()
	patterns := []string{
		"taidiff/cases/...", "taidiff/gen/...", "taidiff/oracle/...", "taidiff/port/py/...",
		"embed", "io/fs", "iter", "math/big",
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	today := map[string]*types.Package{}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			t.Fatalf("%s: %v", pkg.PkgPath, pkg.Errors)
		}
		today[pkg.PkgPath] = pkg.Types
	}
	return today
}

func readArchive(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("%s holds no package: %v", path, err)
	}
	return archive
}

func TestAPI(t *testing.T) {
	today := loadToday(t)

	t.Run("every exported name of the release keeps its type", func(t *testing.T) {
		for _, change := range breakingChanges(t, readArchive(t, releaseDir+"api.txtar"), today) {
			t.Errorf("this breaks programs that were written against the release: %s", change)
		}
	})

	t.Run("the check reports what went or changed", func(t *testing.T) {
		archive := readArchive(t, "testdata/broken-api.txtar")
		_, list, _ := strings.Cut(string(archive.Comment), "\n\n")
		want := strings.Split(strings.TrimSpace(list), "\n")
		if got := breakingChanges(t, archive, today); !slices.Equal(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), list)
		}
	})
}
