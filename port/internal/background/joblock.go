package background

import (
	"errors"
	"fmt"
	"syscall"

	"taidiff/port/internal/host"
)

// WithJobLock tells use whether a job's lock was free, and if so holds it meanwhile. The kernel frees the lock
// when its holder dies and never sooner, so no lease is guessed.
func WithJobLock(h *host.Host, name string, use func(free bool) error) error {
	file, err := h.OpenLock("schedules", name)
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
