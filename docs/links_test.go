// Package docs holds the manual. Its tests check the links to and between the pages.
package docs

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var (
	checkout    = os.DirFS("..")
	pageName    = regexp.MustCompile(`\bdocs/[\w/-]+\.md\b(#[\w-]+)?`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestRelativeLinksExist(t *testing.T) {
	count := 0
	for _, file := range files(t, "README.md", "docs") {
		if path.Ext(file) != ".md" {
			continue
		}
		for _, link := range parsePage(t, file).links {
			target, err := url.Parse(link)
			switch {
			case err != nil:
				t.Errorf("%s: %v", file, err)
			case target.IsAbs():
			case target.Path == "":
				checkTarget(t, file, file, target.Fragment)
			default:
				count++
				checkTarget(t, file, path.Join(path.Dir(file), target.Path), target.Fragment)
			}
		}
	}
	if count == 0 {
		t.Error("found no link between pages")
	}
}

func TestPagesNamedInCodeExist(t *testing.T) {
	count := 0
	for _, file := range files(t, "Makefile", ".ci", ".github", "cases", "diffrun", "gen", "oracle", "port") {
		for _, name := range pageName.FindAllString(string(read(t, file)), -1) {
			count++
			target, anchor, _ := strings.Cut(name, "#")
			checkTarget(t, file, target, anchor)
		}
	}
	if count == 0 {
		t.Error("found no page named in the code")
	}
}

func checkTarget(t *testing.T, from, target, anchor string) {
	t.Helper()
	if _, err := fs.Stat(checkout, target); err != nil {
		t.Errorf("%s refers to %s, which does not exist", from, target)
		return
	}
	if anchor != "" && !slices.Contains(parsePage(t, target).anchors, anchor) {
		t.Errorf("%s refers to %s#%s, and that page has no such heading", from, target, anchor)
	}
}

// page holds a Markdown file's link targets, and the anchors that GitHub gives to its headings.
type page struct {
	links   []string
	anchors []string
}

func parsePage(t *testing.T, file string) page {
	t.Helper()
	source := read(t, file)
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	var p page
	err := ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(node.Lines().Value(source)))
			p.anchors = append(p.anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// skippedFolders hold caches, build output, or test inputs whose file names are made up.
var skippedFolders = []string{"testdata", "conversations", "bin", "__pycache__", ".mypy_cache"}

// files lists the files at or below each root.
func files(t *testing.T, roots ...string) []string {
	t.Helper()
	var found []string
	for _, root := range roots {
		err := fs.WalkDir(checkout, root, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && slices.Contains(skippedFolders, entry.Name()):
				return fs.SkipDir
			case entry.Type().IsRegular():
				found = append(found, file)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	content, err := fs.ReadFile(checkout, file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
