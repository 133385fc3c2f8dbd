// Package scaffold writes a first project for a Python file: a project file, and a Go worker to fill in.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"taidiff/diffrun/internal/engine"
)

// transport is the part of the worker that is the same for every project.
//
//go:embed _worker/*.go
var transport embed.FS

// Function is a function or a constant of the reference.
type Function struct {
	Name string
	engine.Description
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
}

// check refuses to touch anything that is there. A go.mod would even change the meaning of the files beside it.
func (p Plan) check() error {
	if _, err := os.Lstat(p.File); err == nil {
		return fmt.Errorf("%s exists, and init never overwrites; move it, or name another file with --project", p.File)
	}
	switch entries, err := os.ReadDir(p.Worker); {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty, and init never overwrites; move it, or name another folder with --worker", p.Worker)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name another folder with --worker", err)
	}
	return nil
}

// write creates the files. If one cannot be made, it removes those that it has made.
func (p Plan) write() error {
	files, err := p.workerFiles()
	if err != nil {
		return err
	}
	files[p.File] = []byte(p.projectFile())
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
			return err
		}
	}
	return nil
}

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

func (p Plan) workerFiles() (map[string][]byte, error) {
	functions, err := stubs(p.Functions)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		filepath.Join(p.Worker, "go.mod"):       []byte("module worker\n\ngo 1.22\n"),
		filepath.Join(p.Worker, ".gitignore"):   []byte("/bin/\n"),
		filepath.Join(p.Worker, "functions.go"): functions,
	}
	entries, err := transport.ReadDir("_worker")
	for _, entry := range entries {
		if files[filepath.Join(p.Worker, entry.Name())], err = transport.ReadFile("_worker/" + entry.Name()); err != nil {
			break
		}
	}
	return files, err
}
