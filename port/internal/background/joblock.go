package background

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
)

// WithJobLock tells use whether a job's lock was free, and if so holds it meanwhile. The kernel frees the lock
// when its holder dies and never sooner, so no lease is guessed.
func WithJobLock(h *host.Host, name string, use func(free bool) error) error {
	file, err := openLock(h, name)
	if err != nil {
		return fmt.Errorf("cannot lock schedule %s: %w", name, err)
	}
	defer file.Close()
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil && !errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("cannot lock schedule %s: %w", name, err)
	}
	return use(err == nil)
}

// openLock's file is never deleted: two processes could then lock two files of one name.
func openLock(h *host.Host, name string) (*os.File, error) {
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	folder := ospath.Join(home, "schedules")
	if err := ospath.MakeDirs(folder, 0o700); err != nil {
		return nil, err
	}
	path := ospath.Join(folder, name+".lock")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	return file, ospath.Error(err, path)
}
