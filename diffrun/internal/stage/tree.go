package stage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"taidiff/diffrun/internal/model"
)

// walk visits what is below a folder of root, parents first and in order of name. It follows no link, and enters
// folders whatever their mode. A visit may return fs.SkipDir to stay out of a folder.
func walk(root *os.Root, folder string, visit func(name string, info fs.FileInfo) error) error {
	f, err := root.Open(folder)
	if err != nil {
		return err
	}
	names, err := f.Readdirnames(-1)
	if err = errors.Join(err, f.Close()); err != nil {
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
	if err := visit(name, info); err != nil || !info.IsDir() {
		return err
	}
	if info.Mode()&0o500 != 0o500 {
		if err := root.Chmod(name, info.Mode()|0o500); err != nil {
			return err
		}
		defer func() { _ = root.Chmod(name, info.Mode()) }() // The mode is already recorded.
	}
	return walk(root, name, visit)
}

// open opens a regular file for reading, whatever its mode.
func open(root *os.Root, name string, info fs.FileInfo) (*os.File, error) {
	if info.Mode()&0o400 == 0 {
		if err := root.Chmod(name, info.Mode()|0o400); err != nil {
			return nil, err
		}
		defer func() { _ = root.Chmod(name, info.Mode()) }() // The mode is already recorded.
	}
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// copyOut copies a regular file of root, as long as it was when listed, to a new file.
func copyOut(root *os.Root, name string, info fs.FileInfo, to string) error {
	in, err := open(root, name, info)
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

// keepCopy copies the home, the workspace and the request bodies into a folder, over any earlier copy. Special files and
// files past maxReadBytes in all are left out.
func keepCopy(root *os.Root, requests []model.Request, to string) error {
	for _, folder := range []string{homeFolder, workspaceFolder, "requests"} {
		if err := RemoveAll(filepath.Join(to, folder)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(to, "requests"), 0o755); err != nil {
		return err
	}
	for i, request := range requests {
		if err := os.WriteFile(filepath.Join(to, "requests", fmt.Sprintf("%03d.json", i)), request.Body, 0o644); err != nil {
			return err
		}
	}
	room := int64(maxReadBytes)
	return walk(root, ".", func(name string, info fs.FileInfo) error {
		target := filepath.Join(to, name)
		switch {
		case path.Dir(name) == "." && name != homeFolder && name != workspaceFolder:
			return fs.SkipDir
		case info.IsDir():
			return os.Mkdir(target, info.Mode().Perm()|0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := root.Readlink(name)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case info.Mode().IsRegular() && info.Size() <= room:
			room -= info.Size()
			return copyOut(root, name, info, target)
		}
		return nil
	})
}
