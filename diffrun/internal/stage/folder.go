package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxLoadedFiles bounds what a worker may leave while it loads, as `go run` leaves a cache. Past it, looking at the
// folder after each call would cost too much, and files are not compared.
const maxLoadedFiles = 256

// emptyEntries counts the home and the workspace.
const emptyEntries = 2

// untouchedTime is the time of everything in a Folder before a call. Any change gives a file or its folder a later one.
var untouchedTime = time.Unix(defaultClock, 0)

// A Folder holds the home and the workspace of one worker, and tells what a function call did to them.
//
// A call starts from what the worker left while it loaded, and from the files that its suite gives.
type Folder struct {
	dir    string
	given  map[string]string      // by their paths in the project file
	loaded map[string]fs.FileMode // nil if there are too many
	start  *snapshot
	modes  map[string]fs.FileMode // of everything that a call starts from, by absolute path
}

// NewFolder returns a Folder in dir. Clear creates it.
func NewFolder(dir string) *Folder { return &Folder{dir: dir} }

// Workspace returns the worker's working folder.
func (f *Folder) Workspace() string { return filepath.Join(f.dir, workspaceFolder) }

// Observed reports whether the folder's changes can be told.
func (f *Folder) Observed() bool { return f.loaded != nil }

// Clear readies the folder for a new process.
func (f *Folder) Clear() error {
	if err := RemoveAll(f.dir); err != nil {
		return err
	}
	if _, err := Environment(f.dir); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(f.Workspace(), folderMode.Perm()), os.Chmod(f.Workspace(), folderMode.Perm()))
}

// Adopt takes what a new process has left as part of every call's start, and lays out the given files.
func (f *Folder) Adopt(ctx context.Context) error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	f.start = nil
	f.loaded = map[string]fs.FileMode{}
	err = walk(root, ".", func(name string, info fs.FileInfo) error {
		f.loaded[name] = info.Mode()
		if len(f.loaded) > maxLoadedFiles {
			return errTooMany
		}
		return nil
	})
	if errors.Is(err, errTooMany) {
		f.loaded = nil
	} else if err != nil {
		return err
	}
	return f.layOut(ctx, root)
}

// Touched reports whether anything may have changed since the folder was last readied. It costs a few system calls.
func (f *Folder) Touched() bool {
	for path, mode := range f.modes {
		info, err := os.Lstat(path)
		if err != nil || info.Mode() != mode || mode&fs.ModeSymlink == 0 && !info.ModTime().Equal(untouchedTime) {
			return true
		}
	}
	return false
}

// Reset readies the folder for a call that starts with these files. It reports false if that takes a new process,
// because something that the old one left while it loaded has changed.
func (f *Folder) Reset(ctx context.Context, given map[string]string) (bool, error) {
	if !maps.Equal(given, f.given) {
		f.given = given
		f.start = nil
		if len(f.loaded) != emptyEntries { // The old ones may have replaced loaded files.
			return false, nil
		}
	} else if !f.Touched() {
		return true, nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return false, nil //nolint:nilerr // The call removed the folder, and Clear makes it again.
	}
	defer root.Close()
	kept := 0
	err = walk(root, ".", func(name string, info fs.FileInfo) error {
		mode, loaded := f.loaded[name]
		if !loaded {
			return cmp.Or(RemoveAll(filepath.Join(f.dir, name)), fs.SkipDir)
		}
		if info.Mode() == mode && (!mode.IsRegular() || info.ModTime().Equal(untouchedTime)) {
			kept++
		}
		return nil
	})
	if err != nil || kept < len(f.loaded) {
		return false, err
	}
	return true, f.layOut(ctx, root)
}

// layOut writes the given files, and notes the state that a call starts from.
func (f *Folder) layOut(ctx context.Context, root *os.Root) error {
	l := layout{root: root, made: map[string]fs.FileMode{homeFolder: folderMode, workspaceFolder: folderMode}}
	for _, path := range slices.Sorted(maps.Keys(f.given)) {
		name := filepath.Join(workspaceFolder, path)
		if rest, inHome := strings.CutPrefix(path, "{home}/"); inHome {
			name = filepath.Join(homeFolder, rest)
		}
		if err := l.add(name, fileMode, []byte(f.given[path])); err != nil {
			return fmt.Errorf("lay out the function's files: %w", err)
		}
	}
	f.modes = map[string]fs.FileMode{}
	if !f.Observed() {
		return nil
	}
	if f.start == nil {
		var err error
		f.start, err = takeSnapshot(ctx, root, &Config{}, nil)
		if err != nil {
			return err
		}
	}
	mark := func(name string, info fs.FileInfo) error {
		f.modes[filepath.Join(f.dir, name)] = info.Mode()
		if info.Mode()&fs.ModeSymlink != 0 {
			return nil
		}
		return root.Chtimes(name, untouchedTime, untouchedTime)
	}
	info, err := root.Stat(".")
	if err != nil {
		return err
	}
	return errors.Join(mark(".", info), walk(root, ".", mark))
}

// Changes returns the files and rows channels with what differs from the call's start, and leaves out an empty one.
// The error says why that cannot be told.
func (f *Folder) Changes(ctx context.Context) (wire.Object, error) {
	if !f.Touched() {
		return nil, nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, errors.New("the side removed its own folder")
	}
	defer root.Close()
	now, err := takeSnapshot(ctx, root, &Config{}, nil)
	if err != nil {
		return nil, err
	}
	if len(now.failures) > 0 {
		return nil, errors.New(now.failures[0])
	}
	maps.DeleteFunc(now.rows, func(table string, rows wire.Array) bool {
		before, existed := f.start.rows[table]
		return existed && wire.Equal(before, rows)
	})
	var changes wire.Object
	if len(now.rows) > 0 {
		changes = changes.With(string(cases.Rows), sortedObject(now.rows))
	}
	if files := now.filesChannel(f.start.files); len(files) > 0 {
		changes = changes.With(string(cases.Files), files)
	}
	return changes, nil
}
