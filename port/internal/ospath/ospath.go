// Package ospath uses the file system as Python's os does, where that shows in a result. Package posixpath joins
// and splits the names.
package ospath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// IsDir is os.path.isdir.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// RealPath follows the links of an absolute path, which need not exist. Unlike os.path.realpath it fails where it
// cannot tell the end: in a loop, or past the system's limit on a path's length.
func RealPath(path string) (string, error) {
	const maxLinks = 40
	resolved, names, links := "/", strings.Split(path, "/"), 0
	for len(names) > 0 {
		next := filepath.Join(resolved, names[0])
		names = names[1:]
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.ENAMETOOLONG):
			return "", Error(err, path)
		case err != nil:
			resolved = next
			continue
		case links == maxLinks:
			return "", Error(syscall.ELOOP, path)
		case strings.HasPrefix(target, "/"):
			resolved = "/"
		}
		names = append(strings.Split(target, "/"), names...)
		links++
	}
	return resolved, nil
}

// Repr quotes a file name as Python's messages do.
func Repr(path string) string { return py.Repr(py.FSDecode(path)) }

// Error words the failure of a system call on path as Python does. It gives nil for nil.
func Error(err error, path string) error {
	if err == nil {
		return nil
	}
	return py.OSError(err, py.FSDecode(path))
}

// MakeDirs is os.makedirs(path, mode, exist_ok=True). Unlike os.MkdirAll, it gives the mode to the last
// folder only, and blames the same folder as Python for a failure.
func MakeDirs(path string, mode fs.FileMode) error {
	err := makeDirs(path, mode)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return Error(err, failed.Path)
	}
	return err
}

func makeDirs(path string, mode fs.FileMode) error {
	parent, name := posixpath.Split(strings.TrimRight(path, "/"))
	if _, err := os.Stat(parent); err != nil && parent != "" {
		if err := makeDirs(parent, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if name == "." {
			return nil
		}
	}
	if err := os.Mkdir(path, mode); err != nil && !IsDir(path) {
		return err
	}
	return nil
}
