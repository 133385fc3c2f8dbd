// Package scratch makes the folder that a run works in, and ends what is still running there afterwards.
package scratch

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// New makes a private folder. Its name always has the same length, so that a text cut by length is cut alike in every run.
func New() (string, error) {
	base := os.TempDir()
	if os.Getenv("TMPDIR") == "" && roomyMemoryDisk() {
		base = memoryDisk
	}
	base, err := filepath.Abs(base)
	if err == nil {
		base, err = filepath.EvalSymlinks(base)
	}
	dir := filepath.Join(base, "diffrun-"+strings.ToLower(rand.Text()[:10]))
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a scratch folder: %w; point TMPDIR at a writable folder", err)
	}
	return dir, nil
}

// EndStrays kills the processes that a side started in a session of their own, which the end of its process group
// does not reach. They are known by a HOME inside dir, which only this run handed out. Without /proc it does nothing.
func EndStrays(dir string) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		environ, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ"))
		if strings.Contains("\x00"+string(environ), "\x00HOME="+dir+"/") {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
		}
	}
}

const memoryDisk = "/dev/shm"

// roomyMemoryDisk reports whether conversations can run in memory, which about halves their cost.
func roomyMemoryDisk() bool {
	const room, noExec = 1 << 30, 8
	var fs syscall.Statfs_t
	return syscall.Statfs(memoryDisk, &fs) == nil && fs.Bavail*uint64(fs.Bsize) >= room && fs.Flags&noExec == 0 &&
		syscall.Access(memoryDisk, 2) == nil
}
