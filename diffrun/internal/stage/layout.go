package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"taidiff/cases"
)

const (
	folderMode = fs.ModeDir | 0o755
	fileMode   = 0o644
)

// clear empties the stage's folder, whatever a side did to it.
func (s *Stage) clear() error {
	if err := errors.Join(os.MkdirAll(s.dir, 0o700), os.Chmod(s.dir, 0o700)); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		err = errors.Join(err, RemoveAll(filepath.Join(s.dir, entry.Name())))
	}
	return err
}

// locate turns an expanded path of a script or a command into a path below the stage's folder.
func (s *Stage) locate(name string) (string, error) {
	full := filepath.Clean(name)
	if !filepath.IsAbs(name) {
		full = filepath.Join(s.vars["workspace"], name)
	}
	for _, folder := range []string{homeFolder, workspaceFolder} {
		if rest, ok := strings.CutPrefix(full, filepath.Join(s.dir, folder)+"/"); ok {
			return folder + "/" + rest, nil
		}
	}
	const advice = "make it relative to the workspace, or begin it with {home}/"
	return "", fmt.Errorf("path %q leaves the scratch folder; %s", s.unexpand.Replace(name), advice)
}

// A layout writes the starting files with fixed modes, whatever the umask.
type layout struct {
	root *os.Root
	made map[string]fs.FileMode
}

// layOut writes the script's files and a command's own. It returns the entries of everything that it made and the
// script did not ask for.
func (s *Stage) layOut(root *os.Root, script *cases.Script, command *Command) (fileEntries, error) {
	l := layout{root: root, made: map[string]fs.FileMode{}}
	unscripted := fileEntries{}
	for _, folder := range []string{homeFolder, workspaceFolder} {
		if err := l.add(folder, folderMode, nil); err != nil {
			return nil, err
		}
		unscripted[folder] = folderEntry(folderMode)
	}
	for _, e := range script.Entries() {
		name, err := s.locate(e.Path)
		if err == nil {
			err = l.add(name, e.Mode, e.Data)
		}
		if err != nil {
			return nil, fmt.Errorf("lay out the script's files: %w", err)
		}
	}
	if command != nil {
		if err := s.addCommandFiles(l, command, unscripted); err != nil {
			return nil, err
		}
	}
	for name, mode := range l.made {
		if err := s.setTime(root, name, mode, startTime(script)); err != nil {
			return nil, err
		}
	}
	return unscripted, nil
}

// addCommandFiles writes a command's own files, and adds them and their new folders to unscripted.
func (s *Stage) addCommandFiles(l layout, command *Command, unscripted fileEntries) error {
	existing := maps.Clone(l.made)
	for _, template := range slices.Sorted(maps.Keys(command.Files)) {
		name, err := s.locate(cases.Expand(template, s.vars))
		if err != nil {
			return fmt.Errorf("the command's files: %w", err)
		}
		if _, ok := existing[name]; ok {
			return fmt.Errorf("%w: the script and the command both lay out %s", ErrUnsupported, name)
		}
		content := []byte(cases.Expand(command.Files[template], s.vars))
		if err := l.add(name, fileMode, content); err != nil {
			return fmt.Errorf("the command's files: %w", err)
		}
		unscripted[name] = fileEntry(content, fileMode)
	}
	for name, mode := range l.made {
		if _, ok := existing[name]; !ok && mode.IsDir() {
			unscripted[name] = folderEntry(mode)
		}
	}
	return nil
}

// add makes one entry and the folders above it. It never writes through a link.
func (l layout) add(name string, mode fs.FileMode, data []byte) error {
	if before, ok := l.made[name]; ok {
		if before.IsDir() && mode.IsDir() {
			return nil
		}
		return fmt.Errorf("%s is given twice, or is needed as a folder too", name)
	}
	if parent := path.Dir(name); parent != "." {
		if err := l.add(parent, folderMode, nil); err != nil {
			return err
		}
	}
	l.made[name] = mode
	var err error
	switch {
	case mode&fs.ModeSymlink != 0:
		return l.root.Symlink(string(data), name)
	case mode.IsDir():
		err = l.root.MkdirAll(name, mode.Perm())
	default:
		err = l.root.WriteFile(name, data, mode.Perm())
	}
	if err != nil {
		return err
	}
	return l.root.Chmod(name, mode.Perm())
}

// setTime sets the times of a file, or of a link itself and not of its target.
func (s *Stage) setTime(root *os.Root, name string, mode fs.FileMode, t time.Time) error {
	if mode&fs.ModeSymlink == 0 {
		return root.Chtimes(name, t, t)
	}
	moment := unix.NsecToTimeval(t.UnixNano())
	return unix.Lutimes(filepath.Join(s.dir, name), []unix.Timeval{moment, moment})
}
