package py

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// "go doc" shows no Example function, and a project's copy has no tests. So each package's comment holds its example.
func TestPackageCommentsHoldTheirExamples(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	folders := []string{"."}
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !slices.Contains([]string{"internal", "testdata", "worker", "porttest"}, name) {
			folders = append(folders, name)
		}
	}
	for _, folder := range folders {
		source, err := os.ReadFile(filepath.Join(folder, "example_test.go"))
		if err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(string(source), "func Example() {\n")
		body, _, _ = strings.Cut(body, "\n}\n")
		if !strings.Contains(body, "// Output:") || !strings.Contains(packageComment(t, folder), body) {
			t.Errorf("the comment of the package in %s lacks its Example:\n%s", folder, body)
		}
	}
}

func packageComment(t *testing.T, folder string) string {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.go")) // the pattern is well formed
	var comment strings.Builder
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		comment.WriteString(file.Doc.Text())
	}
	return comment.String()
}
