package clis

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"syscall"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// MuseRun goes on with the named session, and keeps any other run out of it meanwhile. A run that fails may have
// done work, so its id is kept too.
func MuseRun(ctx context.Context, store *vault.Store, run *Run, name string, fresh bool) (Output, error) {
	lock, err := openLock(run.host, name)
	if err == nil {
		defer lock.Close()
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return Output{}, fmt.Errorf("muse session %s is in use; wait, or name another", py.Repr(name))
	} else if err != nil {
		return Output{}, fmt.Errorf("cannot lock muse session %s: %w", py.Repr(name), err)
	}
	workspace, session := py.FSDecode(run.host.Workspace), ""
	if !fresh {
		if session, err = store.MuseSession(workspace, name); err != nil {
			return Output{}, err
		}
	}
	out, err := run.Execute(ctx, session)
	if out.Session != "" {
		err = store.SetMuseSession(workspace, name, out.Session)
	}
	return out, err
}

// openLock's file is never deleted: two processes could then lock two files of one name.
func openLock(h *host.Host, name string) (*os.File, error) {
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	folder := ospath.Join(home, "muse")
	if err := ospath.MakeDirs(folder, 0o700); err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(h.Workspace + "\x00" + name))
	path := ospath.Join(folder, fmt.Sprintf("%x.lock", digest[:8]))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	return file, ospath.Error(err, path)
}
