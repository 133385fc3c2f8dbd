package clis

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"syscall"

	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// MuseRun goes on with the named session, and keeps any other run out of it meanwhile. A run that fails may have
// done work, so its id is kept too.
func MuseRun(ctx context.Context, store *vault.Store, run *Run, name string, fresh bool) (Output, error) {
	digest := sha256.Sum256([]byte(run.host.Workspace + "\x00" + name))
	lock, err := run.host.OpenLock("muse", fmt.Sprintf("%x", digest[:8]))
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
