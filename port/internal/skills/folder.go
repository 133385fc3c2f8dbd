package skills

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const (
	skillFile      = "SKILL.md"
	maxTextBytes   = 256 << 10
	maxListedFiles = 100
)

// Read gives the skill in a folder.
func Read(folder string) (Skill, error) {
	content, err := ReadText(folder, skillFile)
	return Parse(content), err
}

// ReadText reads a regular file. No link leads out of the folder, so this needs no approval.
func ReadText(folder, path string) (string, error) {
	full := posixpath.Join(folder, path)
	root, rootErr := filepath.EvalSymlinks(folder)
	target, targetErr := filepath.EvalSymlinks(full)
	if rootErr != nil || targetErr != nil || !isFile(full) || !strings.HasPrefix(target, posixpath.Join(root, "")) {
		return "", fmt.Errorf("the skill has no file %s", py.Repr(path))
	}
	content, err := readStart(full, maxTextBytes+1)
	if len(content) > maxTextBytes {
		return "", fmt.Errorf("%s is larger than %d bytes", py.Repr(path), maxTextBytes)
	}
	return py.DecodeReplace(content), err
}

// OtherFiles lists the first of a skill's files beside SKILL.md, for the model.
func OtherFiles(folder string) (listed []string, err error) {
	err = walk(folder, "", func(path string, info fs.FileInfo) error {
		switch {
		case !info.Mode().IsRegular() || path == skillFile:
		case len(listed) == maxListedFiles:
			listed = append(listed, "[and more]")
			return fs.SkipAll
		default:
			listed = append(listed, py.DecodeReplace([]byte(path)))
		}
		return nil
	})
	if errors.Is(err, fs.SkipAll) {
		err = nil
	}
	return listed, err
}

// walk visits relative paths in byte order, a folder before its content. Links are not followed.
func walk(folder, below string, visit func(path string, info fs.FileInfo) error) error {
	entries, err := os.ReadDir(posixpath.Join(folder, below))
	if err != nil {
		return ospath.Error(err, posixpath.Join(folder, below))
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		path := posixpath.Join(below, entry.Name())
		info, err := entry.Info()
		if err != nil {
			return ospath.Error(err, posixpath.Join(folder, path))
		}
		err = visit(path, info)
		if err == nil && info.IsDir() {
			err = walk(folder, path, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copySkill fills an empty folder. Of a file's mode, only whether its owner may run it is kept.
func copySkill(source, target string) error {
	var paths []string
	modes := map[string]fs.FileMode{}
	size := 0
	err := walk(source, "", func(path string, info fs.FileInfo) error {
		if info.Mode().IsRegular() {
			size += int(info.Size())
		} else if !info.IsDir() {
			return fmt.Errorf("%s is a link or a special file, which a skill cannot hold", ospath.Repr(path))
		}
		paths = append(paths, path)
		modes[path] = info.Mode()
		return checkSize(len(paths), size)
	})
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := copyEntry(posixpath.Join(source, path), posixpath.Join(target, path), modes[path]); err != nil {
			return err
		}
	}
	return nil
}

func copyEntry(from, to string, mode fs.FileMode) error {
	if mode.IsDir() {
		return ospath.Error(os.Mkdir(to, 0o777), to)
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return ospath.Error(err, from)
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return ospath.Error(err, to)
	}
	if mode&0o100 != 0 {
		return ospath.Error(os.Chmod(to, 0o755), to)
	}
	return ospath.Error(os.Chmod(to, 0o644), to)
}

func readStart(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, ospath.Error(err, path)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return content, ospath.Error(err, path)
}

func isSkill(folder string) bool { return isFile(posixpath.Join(folder, skillFile)) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
