// Package scratch makes the folder that a run works in, and ends what is still running there afterwards.
package scratch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"taidiff/diffrun/internal/process"
)

const (
	namePrefix = "diffrun-"
	lockName   = "in-use.lock"

	memoryDisk         = "/dev/shm"
	minMemoryDiskBytes = 1 << 30
	noExecFlag         = 8 // ST_NOEXEC, which only Linux defines
)

// A Folder is the private folder of one run. The run holds a lock in it, which the system drops when the run ends in
// any way.
type Folder struct {
	Path string
	lock *os.File
}

// New makes a folder, and removes those beside it that killed runs have left. Its name always has the same length, so
// that a text that holds the name is cut at the same place in every run.
func New() (*Folder, error) {
	dir, err := create()
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w; point TMPDIR at a writable folder", err)
	}
	sweep(filepath.Dir(dir))
	f := &Folder{Path: dir}
	// The file gets its name only once it is locked. If it cannot be locked, the folder is never swept.
	unnamed := filepath.Join(dir, lockName+".new")
	f.lock, err = lock(unnamed, os.O_CREATE)
	if err == nil {
		_ = os.Rename(unnamed, filepath.Join(dir, lockName))
	}
	return f, nil
}

// Close ends the processes that still work in the folder, and removes it.
func (f *Folder) Close() error {
	defer f.lock.Close()
	endStrays(f.Path)
	return RemoveAll(f.Path)
}

// lock opens a file and locks it. It fails if another process holds the lock.
func lock(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOFOLLOW|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// sweep closes this user's folders in base whose lock nobody holds.
func sweep(base string) {
	entries, _ := os.ReadDir(base)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), namePrefix) {
			continue
		}
		info, err := entry.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		dead := Folder{Path: filepath.Join(base, entry.Name())}
		dead.lock, err = lock(filepath.Join(dead.Path, lockName), 0)
		if err == nil {
			_ = dead.Close() // What another run has left must not fail this one.
		}
	}
}

func create() (string, error) {
	base := os.TempDir()
	if os.Getenv("TMPDIR") == "" && memoryDiskIsUsable() {
		base = memoryDisk
	}
	base, err := filepath.Abs(base)
	if err != nil {
		return "", err
	}
	base, err = filepath.EvalSymlinks(base)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, namePrefix+strings.ToLower(rand.Text()[:10]))
	return dir, os.Mkdir(dir, 0o700)
}

// memoryDiskIsUsable reports whether conversations can run in memory, which about halves their cost.
func memoryDiskIsUsable() bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(memoryDisk, &disk) != nil {
		return false
	}
	hasRoom := disk.Bavail*uint64(disk.Bsize) >= minMemoryDiskBytes
	runsPrograms := disk.Flags&noExecFlag == 0
	return hasRoom && runsPrograms && syscall.Access(memoryDisk, unix.W_OK) == nil
}

// endStrays kills the processes that a side started in a session of their own, which the end of its process group
// does not reach. They are known by a HOME inside dir, which only this run handed out. Without /proc it does nothing.
func endStrays(dir string) {
	for _, pid := range process.All() {
		environ, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "environ"))
		if strings.Contains("\x00"+string(environ), "\x00HOME="+dir+"/") {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
		}
	}
}

// RemoveAll is os.RemoveAll that also removes folders which a side left unreadable or read-only.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// WalkDir visits a folder before it reads it, and follows no link. The second RemoveAll reports any failure.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
