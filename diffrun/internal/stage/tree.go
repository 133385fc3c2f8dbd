package stage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"taidiff/diffrun/internal/scratch"
)

// walk visits what is below a folder of root, parents first and in order of name. It follows no link, and enters
// folders whatever their mode. A visit may return fs.SkipDir to stay out of a folder.
func walk(root *os.Root, folder string, visit func(name string, info fs.FileInfo) error) error {
	f, err := root.Open(folder)
	if err != nil {
		return err
	}
	names, err := f.Readdirnames(-1)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		if folder == "." && (name == tempFolder || name == runtimeFolder) {
			continue
		}
		err := walkEntry(root, path.Join(folder, name), visit)
		// A side's background process may still be removing things.
		if err != nil && !errors.Is(err, fs.SkipDir) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func walkEntry(root *os.Root, name string, visit func(string, fs.FileInfo) error) error {
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	if err := visit(name, info); err != nil {
		return err
	}
	if !info.IsDir() {
		return nil
	}
	if info.Mode()&0o500 != 0o500 {
		if err := root.Chmod(name, info.Mode()|0o500); err != nil {
			return err
		}
		defer func() { _ = root.Chmod(name, info.Mode()) }() // The mode is already recorded.
	}
	return walk(root, name, visit)
}

// openFile opens a regular file for reading, whatever its mode.
func openFile(root *os.Root, name string, info fs.FileInfo) (*os.File, error) {
	if info.Mode()&0o400 == 0 {
		if err := root.Chmod(name, info.Mode()|0o400); err != nil {
			return nil, err
		}
		defer func() { _ = root.Chmod(name, info.Mode()) }() // The mode is already recorded.
	}
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// copyOut copies a regular file of root to a new file. It leaves out what was appended after info was read.
func copyOut(root *os.Root, name string, info fs.FileInfo, to string) error {
	in, err := openFile(root, name, info)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.LimitReader(in, info.Size()))
	return errors.Join(err, out.Close())
}

// RemoveAll removes a folder, whatever a side did to it.
func RemoveAll(dir string) error { return scratch.RemoveAll(dir) }
