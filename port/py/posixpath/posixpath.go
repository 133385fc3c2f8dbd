// Package posixpath is the part of Python's os.path that works on names alone, as it is on Linux and macOS.
//
// Packages path and filepath clean the names that they join and split. These functions do not, so "link/.." and
// "folder/" keep their meaning. Those that need the working folder take it as an argument.
//
// # Example
//
//	fmt.Println(posixpath.Join("a", "../b/"), posixpath.Join("a", "/b"))
//	fmt.Println(posixpath.SplitExt("a/.env.local"))
//	fmt.Println(posixpath.RelPath("/srv/b", "a", "/srv"))
//	// Output:
//	// a/../b/ /b
//	// a/.env .local
//	// ../b <nil>
package posixpath

import (
	"path"
	"slices"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// IsAbs is os.path.isabs(name).
func IsAbs(name string) bool { return strings.HasPrefix(name, "/") }

// Join is os.path.join(first, *rest). An absolute part drops all before it.
func Join(first string, rest ...string) string {
	joined := []byte(first)
	for _, part := range rest {
		switch {
		case IsAbs(part):
			joined = joined[:0]
		case len(joined) > 0 && joined[len(joined)-1] != '/':
			joined = append(joined, '/')
		}
		joined = append(joined, part...)
	}
	return string(joined)
}

// Split is os.path.split(name).
func Split(name string) (head, tail string) {
	head, tail = path.Split(name)
	if trimmed := strings.TrimRight(head, "/"); trimmed != "" {
		head = trimmed
	}
	return head, tail
}

// DirName is os.path.dirname(name). It is "" for a name with no slash.
func DirName(name string) string {
	head, _ := Split(name)
	return head
}

// BaseName is os.path.basename(name). It is "" for a name that ends in a slash.
func BaseName(name string) string {
	_, tail := Split(name)
	return tail
}

// SplitExt is os.path.splitext(name). Leading dots start no extension, so ".env" has none.
func SplitExt(name string) (root, ext string) {
	ext = path.Ext(strings.TrimLeft(BaseName(name), "."))
	return strings.TrimSuffix(name, ext), ext
}

// NormPath is os.path.normpath(name). It keeps exactly two leading slashes.
func NormPath(name string) string {
	if !cpython.NormPathKeepsNUL.Made() {
		name, _, _ = strings.Cut(name, "\x00")
	}
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		return "/" + path.Clean(name)
	}
	return path.Clean(name)
}

// AbsPath is os.path.abspath(name), where os.getcwd() is workDir.
func AbsPath(name, workDir string) string { return NormPath(Join(workDir, name)) }

// RelPath is os.path.relpath(name, start), where os.getcwd() is workDir.
func RelPath(name, start, workDir string) (string, error) {
	if name == "" {
		return "", py.Errorf("ValueError", "no path specified")
	}
	to, from := parts(AbsPath(name, workDir)), parts(AbsPath(start, workDir))
	shared := len(commonStart(to, from))
	steps := append(slices.Repeat([]string{".."}, len(from)-shared), to[shared:]...)
	if len(steps) == 0 {
		return ".", nil
	}
	return strings.Join(steps, "/"), nil
}

// CommonPath is os.path.commonpath(names).
func CommonPath(names []string) (string, error) {
	if len(names) == 0 {
		return "", py.Errorf("ValueError", "commonpath() arg is an empty sequence")
	}
	common := parts(names[0])
	for _, name := range names[1:] {
		if IsAbs(name) != IsAbs(names[0]) {
			return "", py.Errorf("ValueError", "Can't mix absolute and relative paths")
		}
		common = commonStart(common, parts(name))
	}
	if IsAbs(names[0]) {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

func parts(name string) []string {
	return slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." })
}

func commonStart(a, b []string) []string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
