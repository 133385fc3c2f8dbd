package side

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// lastingBytecode returns the folder in which commands keep Python's bytecode from run to run, or "" if the user has no
// cache folder. The tree below it mirrors that of the sources.
var lastingBytecode = sync.OnceValue(func() string {
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "diffrun", "bytecode")
	if err != nil || os.MkdirAll(dir, 0o700) != nil || unix.Access(dir, unix.W_OK) != nil {
		return ""
	}
	dropStaleBytecode(dir)
	return dir
})

// bytecodeFolder returns the value of PYTHONPYCACHEPREFIX for commands.
func (l *Launcher) bytecodeFolder() string {
	if l.Project.Reference.Command == nil && l.Project.Port.Command == nil {
		return ""
	}
	if dir := lastingBytecode(); dir != "" {
		return dir
	}
	return filepath.Join(l.scratch, "bytecode")
}

// dropStaleBytecode removes what was compiled from a source that has changed or gone. Python itself looks only at
// a source's size and at its time in whole seconds, so after a quick edit it would run the old code.
func dropStaleBytecode(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // Another run may be at it too.
		if err != nil || path == dir {
			return nil
		}
		source := strings.TrimPrefix(path, dir)
		module, _, _ := strings.Cut(entry.Name(), ".")
		compiled := !entry.IsDir() && strings.Contains(entry.Name(), ".pyc")
		if compiled {
			source = filepath.Join(filepath.Dir(source), module+".py")
		}
		var stat unix.Stat_t
		if unix.Stat(source, &stat) != nil || compiled && !writtenAfter(entry, time.Unix(stat.Ctim.Unix())) {
			_ = os.RemoveAll(path)
		}
		return nil
	})
}

// compiledSince reports whether any bytecode was written after a moment.
func compiledSince(dir string, moment time.Time) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // The function returns no error.
		if err == nil && strings.HasSuffix(path, ".pyc") && writtenAfter(entry, moment) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func writtenAfter(entry fs.DirEntry, moment time.Time) bool {
	info, err := entry.Info()
	return err == nil && info.ModTime().After(moment)
}
