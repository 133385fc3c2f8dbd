package capture

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"taidiff/cases"
)

// These limits are on the starting files. docs/programs.md states them.
const (
	maxFileBytes  = 1 << 20
	maxTotalBytes = 8 << 20
	maxEntries    = 2000
)

var (
	// bulkyNames are folders that tools fill.
	bulkyNames = []string{".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"}
	// secretNames are globs of the files and folders in which people keep keys.
	secretNames = []string{
		".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".ssh", ".aws", ".gnupg",
		"credentials", "credentials.json", "*.pem", "*.key", "*.p12", "id_rsa", "id_ecdsa", "id_ed25519",
	}
)

// startingFiles is what a folder held before the agent ran.
type startingFiles struct {
	entries []cases.Entry
	leftOut []omission
	bytes   int64
}

type omission struct{ name, why string }

// readFiles reads a folder, in order of name, as far as the limits allow.
func readFiles(dir string) (*startingFiles, error) {
	files := &startingFiles{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		if len(files.entries) == maxEntries {
			why := fmt.Sprintf("it and all after it are past the limit of %d files and folders", maxEntries)
			files.leftOut = append(files.leftOut, omission{name, why})
			return fs.SkipAll
		}
		why := "unreadable"
		if err == nil {
			why = files.add(filepath.Join(dir, name), name, entry)
		}
		if why == "" {
			return nil
		}
		files.leftOut = append(files.leftOut, omission{name, why})
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return files, err
}

// add reads one file, folder or link, or says why it is left out.
func (f *startingFiles) add(full, name string, entry fs.DirEntry) (why string) {
	isSecret := func(glob string) bool {
		matches, _ := path.Match(glob, entry.Name()) // The globs are valid.
		return matches
	}
	info, err := entry.Info()
	var data []byte
	switch {
	case err != nil:
	case slices.Contains(bulkyNames, entry.Name()):
		return "made by a tool"
	case slices.ContainsFunc(secretNames, isSecret):
		return "named like a place for keys"
	case entry.IsDir():
	case entry.Type() == fs.ModeSymlink:
		var target string
		target, err = os.Readlink(full)
		data = []byte(target)
		if path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
			return "a link that is absolute or leads outside"
		}
	case !entry.Type().IsRegular():
		return "no plain file"
	case info.Size() > maxFileBytes:
		return fmt.Sprintf("larger than %d MiB", maxFileBytes>>20)
	case f.bytes+info.Size() > maxTotalBytes:
		return fmt.Sprintf("past the limit of %d MiB in all", maxTotalBytes>>20)
	default:
		data, err = os.ReadFile(full)
	}
	if err != nil {
		return "unreadable"
	}
	f.bytes += int64(len(data))
	f.entries = append(f.entries, cases.Entry{Path: name, Mode: info.Mode(), Data: data})
	return ""
}
