// Package scaffold writes a first project for a Python file: a project file, and a Go worker to fill in.
// The worker's folder gets a copy of port/py, which Update renews.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"taidiff/diffrun/internal/side"
)

// Function is a function, a class or a constant of the reference.
type Function struct {
	side.Description
	// Chosen is set if the user named it. The others are commented out.
	Chosen bool
}

// Plan says what to write. Init makes its paths absolute.
type Plan struct {
	File      string // the project file
	Worker    string // the worker's folder
	Module    string
	Python    string // a path, a name on PATH, or "" for the default
	Allow     []string
	Functions []Function
	// Skipped says of each submodule that is left out why it could not be imported.
	Skipped []string
}

// check refuses to touch anything that is there. A go.mod would even change the meaning of the files beside it.
func (p Plan) check() error {
	if _, err := os.Lstat(p.File); err == nil {
		const problem = "%s exists, and init never overwrites; " +
			"list more names in it with --add, or name another file with --project"
		return fmt.Errorf(problem, p.File)
	}
	entries, err := os.ReadDir(p.Worker)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty, and init never overwrites; move it, or name another folder with --worker",
			p.Worker)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name another folder with --worker", err)
	}
	return nil
}

// write creates the files. If one cannot be made, it removes those that it has made.
func (p Plan) write() error {
	inWorker, err := p.workerFiles()
	if err != nil {
		return err
	}
	files := map[string][]byte{p.File: []byte(p.projectFile())}
	for name, content := range inWorker {
		files[filepath.Join(p.Worker, name)] = content
	}
	var made []string
	for _, path := range slices.Sorted(maps.Keys(files)) {
		created, err := create(path, files[path])
		if created {
			made = append(made, path)
		}
		if err != nil {
			for _, path := range made {
				err = errors.Join(err, os.Remove(path))
			}
			// The worker's folder was empty, so all that is left in the library is folders that were made here.
			return errors.Join(err, os.RemoveAll(filepath.Join(p.Worker, libraryModule)))
		}
	}
	return nil
}

// create writes a file that must not exist yet. It may have created the file even if it fails.
func create(path string, data []byte) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return false, err
	}
	_, err = file.Write(data)
	return true, errors.Join(err, file.Close())
}
