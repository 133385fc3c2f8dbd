package baseline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// absolutePath matches a path in a go.mod or a go.work, with or without quotes, and the character before it.
var absolutePath = regexp.MustCompile(`[\s(]("/[^"\n]*"|/[^/\s)][^\s)]*)`)

// redirect turns the copy's own absolute ways into the work tree towards the copy: those of links, and those of Go's
// `use` and `replace`. Otherwise the baseline would be built from today's sources, and have the port's new bugs.
func (b *Baseline) redirect() error {
	return filepath.WalkDir(b.entry.tree, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil || b.moved(target) == target {
				return err
			}
			return errors.Join(os.Remove(path), os.Symlink(b.moved(target), path))
		case entry.IsDir() || entry.Name() != "go.mod" && entry.Name() != "go.work":
			return nil
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(absolutePath.ReplaceAllStringFunc(string(text), b.movedInGoFile)), 0o644)
	})
}

// movedWithin turns the paths inside a setting towards the copy, as in PYTHONPATH or in --config=PATH.
func (b *Baseline) movedWithin(setting string) string {
	const ends = `\s:;,="'`
	paths := regexp.MustCompile(`[` + ends + `](?:` + regexp.QuoteMeta(b.root) + `|/)[^` + ends + `]*`)
	return paths.ReplaceAllStringFunc(" "+setting, func(match string) string { return match[:1] + b.moved(match[1:]) })[1:]
}

func (b *Baseline) movedInGoFile(match string) string {
	path, err := strconv.Unquote(match[1:])
	if err != nil {
		path = match[1:]
	}
	if b.moved(path) == path {
		return match
	}
	return match[:1] + strconv.Quote(b.moved(path))
}
