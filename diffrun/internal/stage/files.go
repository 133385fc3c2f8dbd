package stage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"taidiff/cases/wire"
)

const (
	maxFiles        = 10_000   // files and folders that are compared
	maxReadBytes    = 1 << 30  // bytes read from all of them
	maxContentBytes = 1 << 20  // a larger file is compared by size and hash
	maxHeldBytes    = 64 << 20 // and so is each file once this much content is held

	tooMuchAdvice = "which cannot all be compared; ignore some"
)

var (
	errTooMany  = fmt.Errorf("the side left more than %d files, %s", maxFiles, tooMuchAdvice)
	errTooLarge = fmt.Errorf("the side left more than %d GiB of files, %s", maxReadBytes>>30, tooMuchAdvice)
)

// fileEntries holds members of the files channel, by path.
type fileEntries = map[string]wire.Object

// A snapshot is what a side left in the stage's folder.
type snapshot struct {
	root   *os.Root
	config *Config

	files       fileEntries
	rows, audit map[string]wire.Array // by "path:table"
	failures    []string

	sought        []string        // the texts that the script looks for in files
	foundInHashed map[string]bool // those of them that are in a file of which only the hash is held

	databaseFiles map[string]bool // the databases that were read, and their journals
	bytesRead     int64
	bytesHeld     int64
}

// takeSnapshot reads everything below root, so that it also sees what a side wrote beside its home and workspace.
func takeSnapshot(ctx context.Context, root *os.Root, config *Config, sought []string) (*snapshot, error) {
	s := &snapshot{
		root:          root,
		config:        config,
		files:         fileEntries{},
		rows:          map[string]wire.Array{},
		audit:         map[string]wire.Array{},
		sought:        sought,
		foundInHashed: map[string]bool{},
		databaseFiles: map[string]bool{},
	}
	err := walk(root, ".", func(name string, info fs.FileInfo) error { return s.add(ctx, name, info) })
	switch {
	case errors.Is(err, errTooMany), errors.Is(err, errTooLarge):
		s.failures = append(s.failures, err.Error())
		return s, nil
	case errors.Is(err, fs.ErrNotExist): // The side removed the whole folder.
		return s, nil
	}
	return s, err
}

// add records one file or folder.
func (s *snapshot) add(ctx context.Context, name string, info fs.FileInfo) error {
	if s.databaseFiles[name] || matchesAny(s.config.Ignore, name) {
		return fs.SkipDir
	}
	if len(s.files) == maxFiles {
		return errTooMany
	}
	entry, err := s.describe(ctx, name, info)
	if err == nil {
		s.files[wire.Text([]byte(name))] = entry
	}
	return errors.Join(err, ctx.Err())
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (s *snapshot) describe(ctx context.Context, name string, info fs.FileInfo) (wire.Object, error) {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return folderEntry(mode), nil
	case mode.IsRegular():
		return s.describeFile(ctx, name, info)
	case mode&fs.ModeSymlink != 0:
		target, err := s.root.Readlink(name)
		return wire.Object{{Key: "link", Value: wire.Text([]byte(target))}}, err
	case mode&fs.ModeNamedPipe != 0:
		return entry("special", "fifo", mode), nil
	case mode&fs.ModeSocket != 0:
		return entry("special", "socket", mode), nil
	default:
		return entry("special", "device", mode), nil
	}
}

func (s *snapshot) describeFile(ctx context.Context, name string, info fs.FileInfo) (wire.Object, error) {
	s.bytesRead += info.Size()
	if s.bytesRead > maxReadBytes {
		return nil, errTooLarge
	}
	f, err := openFile(s.root, name, info)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if isDatabase(f) {
		err := s.addDatabase(ctx, name)
		if err == nil {
			return entry("sqlite", true, info.Mode()), nil
		}
		if !errors.Is(err, errUnreadable) {
			return nil, err
		}
	}
	content := io.LimitReader(f, info.Size())
	if info.Size() <= maxContentBytes && s.bytesHeld+info.Size() <= maxHeldBytes {
		s.bytesHeld += info.Size()
		data, err := io.ReadAll(content)
		return fileEntry(data, info.Mode()), err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(hash, &finder{texts: s.sought, found: s.foundInHashed}), content)
	return hashEntry(info.Size(), hash.Sum(nil), info.Mode()), err
}

func fileEntry(content []byte, mode fs.FileMode) wire.Object {
	if len(content) > maxContentBytes {
		sum := sha256.Sum256(content)
		return hashEntry(int64(len(content)), sum[:], mode)
	}
	return entry("content", wire.Text(content), mode)
}

func hashEntry(size int64, sum []byte, mode fs.FileMode) wire.Object {
	hash := entry("sha256", hex.EncodeToString(sum), mode)
	return append(wire.Object{{Key: "size", Value: wire.IntOf(size)}}, hash...)
}

func folderEntry(mode fs.FileMode) wire.Object { return entry("folder", true, mode) }

// entry returns an object of one member and then the mode, in octal as chmod takes it.
func entry(key string, value wire.Value, mode fs.FileMode) wire.Object {
	bits := uint32(mode.Perm())
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&flag != 0 {
			bits |= 0o1000 << i
		}
	}
	return wire.Object{{Key: key, Value: value}, {Key: "mode", Value: fmt.Sprintf("%04o", bits)}}
}

// filesChannel returns the files channel. The runner laid out the unscripted entries, perhaps for this side alone.
// So that they do not make the sides differ by themselves, each shows only if the side changed or removed it.
func (s *snapshot) filesChannel(unscripted fileEntries) wire.Object {
	files := maps.Clone(s.files)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(unscripted))) { // Children come before their folders.
		found, exists := files[name]
		isHomeOrWorkspace := !strings.Contains(name, "/")
		switch {
		case !exists && !s.ignores(name):
			files[name] = wire.Object{{Key: "removed", Value: true}}
		case exists && wire.Equal(found, unscripted[name]) && (isHomeOrWorkspace || !hasChildren(files, name)):
			delete(files, name)
		}
	}
	return sortedObject(files)
}

// ignores reports whether a path, or a folder above it, is ignored.
func (s *snapshot) ignores(name string) bool {
	for i, c := range name + "/" {
		if c == '/' && matchesAny(s.config.Ignore, name[:i]) {
			return true
		}
	}
	return false
}

func hasChildren(files fileEntries, folder string) bool {
	for name := range files {
		if strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}
