package stage

import (
	"bytes"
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
)

var (
	errTooMany  = fmt.Errorf("the side left more than %d files, which cannot all be compared; ignore some", maxFiles)
	errTooLarge = fmt.Errorf("the side left more than %d GiB of files, which cannot all be compared; ignore some", maxReadBytes>>30)
)

// A snapshot is what a side left in the stage's folder. Its maps hold the members of the channels of their names.
type snapshot struct {
	root               *os.Root
	config             *Config
	files, rows, audit map[string]wire.Value
	failures           []string

	sought   []string        // texts that the script looks for
	inHashed map[string]bool // those of them that are in a file whose content is not held

	sidecars   map[string]bool // the journals of databases that were read
	read, held int64
}

// takeSnapshot reads everything below root, so that it also sees what a side wrote beside its home and workspace.
func takeSnapshot(ctx context.Context, root *os.Root, config *Config, sought []string) (*snapshot, error) {
	s := &snapshot{
		root: root, config: config, sought: sought, inHashed: map[string]bool{}, sidecars: map[string]bool{},
		files: map[string]wire.Value{}, rows: map[string]wire.Value{}, audit: map[string]wire.Value{},
	}
	err := walk(root, ".", func(name string, info fs.FileInfo) error {
		if s.sidecars[name] || matchesAny(config.Ignore, name) {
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
	})
	if errors.Is(err, errTooMany) || errors.Is(err, errTooLarge) {
		s.failures, err = append(s.failures, err.Error()), nil
	}
	if errors.Is(err, fs.ErrNotExist) { // The side removed the whole folder.
		err = nil
	}
	return s, err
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
	if s.read += info.Size(); s.read > maxReadBytes {
		return nil, errTooLarge
	}
	f, err := open(s.root, name, info)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	header := make([]byte, len(sqliteHeader))
	if n, _ := f.ReadAt(header, 0); string(header[:n]) == sqliteHeader {
		switch err := s.addDatabase(ctx, name); {
		case err == nil:
			return entry("sqlite", true, info.Mode()), nil
		case !errors.Is(err, errUnreadable):
			return nil, err
		}
	}
	if info.Size() <= maxContentBytes && s.held+info.Size() <= maxHeldBytes {
		s.held += info.Size()
		var content bytes.Buffer
		_, err := content.ReadFrom(io.LimitReader(f, info.Size()))
		return fileEntry(content.Bytes(), info.Mode()), err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(hash, &finder{texts: s.sought, found: s.inHashed}), io.LimitReader(f, info.Size()))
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
	return append(wire.Object{{Key: "size", Value: wire.IntOf(size)}}, entry("sha256", hex.EncodeToString(sum), mode)...)
}

func folderEntry(mode fs.FileMode) wire.Object { return entry("folder", true, mode) }

func entry(key string, value wire.Value, mode fs.FileMode) wire.Object {
	bits := uint32(mode.Perm())
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&flag != 0 {
			bits |= 0o1000 << i
		}
	}
	return wire.Object{{Key: key, Value: value}, {Key: "mode", Value: fmt.Sprintf("%04o", bits)}}
}

// channel returns the files channel. own has the entries of what the runner laid out for this side alone. Each is
// left out if it is unchanged and holds nothing else, so that it does not make the sides differ by itself.
func (s *snapshot) channel(own map[string]wire.Object) wire.Object {
	files := maps.Clone(s.files)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(own))) { // children before their folders
		found, ok := files[name]
		switch {
		case !ok && !s.ignores(name):
			files[name] = wire.Object{{Key: "removed", Value: true}}
		case ok && wire.Equal(found, own[name]) && (!strings.Contains(name, "/") || !holds(files, name)):
			delete(files, name)
		}
	}
	return sorted(files)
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

func holds(files map[string]wire.Value, folder string) bool {
	for name := range files {
		if strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}

func sorted[V any](members map[string]V) wire.Object {
	out := make(wire.Object, 0, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		out = append(out, wire.Member{Key: key, Value: members[key]})
	}
	return out
}
