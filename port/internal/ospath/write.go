package ospath

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"taidiff/port/py/posixpath"
)

// WriteFile creates or replaces the file that the absolute path leads to. After a failure the file is as it was.
// It keeps its mode, its owner, its extended attributes and every link to it.
func WriteFile(path string, content []byte) error {
	target, err := RealPath(path)
	if err != nil {
		return err
	}
	// Opening it refuses a folder or a read-only file, which a rename would not.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return Error(replace(target, content, nil), path)
	} else if err != nil {
		return Error(err, path)
	}
	defer file.Close()
	old, err := file.Stat()
	if err != nil {
		return Error(err, path)
	}
	attributes, _ := unix.Listxattr(path, nil) // A file system may have none.
	if old.Sys().(*syscall.Stat_t).Nlink == 1 && attributes <= 0 {
		err := replace(target, content, old)
		// The folder may be read-only, the file another user's, or a mount of its own.
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY) && !errors.Is(err, syscall.EROFS) {
			return Error(err, path)
		}
	}
	return Error(overwrite(path, content), path)
}

// replace renames a complete new file to target. old is the file that is there, or nil.
func replace(target string, content []byte, old fs.FileInfo) error {
	folder, _ := posixpath.Split(target)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	staged, err := os.OpenFile(posixpath.Join(folder, ".tai-"+rand.Text()[:16]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(content)
	if err == nil && old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		err = cmp.Or(staged.Chown(int(owner.Uid), int(owner.Gid)), staged.Chmod(old.Mode()))
	}
	if err := cmp.Or(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return syscall.Rename(staged.Name(), target)
}

// overwrite writes in place, and puts the old bytes back if that fails. It cuts the file last, so that they still
// have their room.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	covered, err := io.ReadAll(io.LimitReader(file, int64(len(content))))
	if err != nil {
		return err
	}
	_, err = file.WriteAt(content, 0)
	if err := cmp.Or(err, file.Sync()); err != nil {
		_ = file.Truncate(info.Size())
		_, _ = file.WriteAt(covered, 0) // It gets as far as the write did.
		return err
	}
	return file.Truncate(int64(len(content)))
}
