package baseline

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	// maxCached is the number of copies that are kept, the last used first.
	maxCached = 8
	// builtSuffix names the file beside a copy that marks it as built. Its time is that of the copy's last use.
	builtSuffix = ".built"
	retryLock   = 50 * time.Millisecond
)

// entry is one revision's folder in the cache. Its lock is exclusive until it is built, and shared while it is in use.
type entry struct {
	tree string
	lock *os.File
}

func openEntry(name string) (*entry, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "diffrun", "baselines")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	cache, err = filepath.EvalSymlinks(cache)
	if err != nil {
		return nil, err
	}
	e := &entry{tree: filepath.Join(cache, name)}
	e.lock, err = os.OpenFile(e.tree+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := e.acquire(); err != nil {
		return nil, errors.Join(err, e.close())
	}
	prune(cache)
	return e, nil
}

// acquire waits until the entry is built, or until this process alone may build it.
// It does not block on the exclusive lock, because the process that builds keeps a shared one to its end.
func (e *entry) acquire() error {
	for {
		if err := e.flock(syscall.LOCK_SH); err != nil {
			return err
		}
		if e.built() {
			now := time.Now()
			return os.Chtimes(e.tree+builtSuffix, now, now)
		}
		err := e.flock(syscall.LOCK_EX | syscall.LOCK_NB)
		if err == nil {
			return os.RemoveAll(e.tree + builtSuffix)
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		if err := e.flock(syscall.LOCK_UN); err != nil {
			return err
		}
		time.Sleep(retryLock)
	}
}

func (e *entry) flock(how int) error { return syscall.Flock(int(e.lock.Fd()), how) }
func (e *entry) share() error        { return e.flock(syscall.LOCK_SH) }
func (e *entry) close() error        { return e.lock.Close() }

func (e *entry) built() bool { return exists(e.tree+builtSuffix) && exists(e.tree) }

func (e *entry) markBuilt() error {
	return errors.Join(os.WriteFile(e.tree+builtSuffix, nil, 0o644), e.share())
}

// prune removes the copies that were used longest ago, unless a run holds them. A failure only leaves a copy behind.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	var trees []string
	for _, e := range entries {
		if e.IsDir() {
			trees = append(trees, filepath.Join(cache, e.Name()))
		}
	}
	used := func(tree string) time.Time {
		info, err := os.Stat(tree + builtSuffix)
		if err != nil {
			return time.Time{}
		}
		return info.ModTime()
	}
	slices.SortFunc(trees, func(a, b string) int { return used(b).Compare(used(a)) })
	for _, tree := range trees[min(len(trees), maxCached):] {
		lock, err := os.Open(tree + ".lock")
		if err != nil {
			continue
		}
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			_ = os.Remove(tree + builtSuffix)
			_ = os.RemoveAll(tree)
		}
		_ = lock.Close()
	}
}
