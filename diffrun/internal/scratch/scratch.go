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

	"golang.org/x/sys/unix"
)

const (
	memoryDisk         = "/dev/shm"
	minMemoryDiskBytes = 1 << 30
	noExecFlag         = 8 // ST_NOEXEC, which only Linux defines
)

// New makes a private folder. Its name always has the same length, so that a text that holds the name is cut at the
// same place in every run.
func New() (string, error) {
	dir, err := create()
	if err != nil {
		return "", fmt.Errorf("cannot make a scratch folder: %w; point TMPDIR at a writable folder", err)
	}
	return dir, nil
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
	dir := filepath.Join(base, "diffrun-"+strings.ToLower(rand.Text()[:10]))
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
