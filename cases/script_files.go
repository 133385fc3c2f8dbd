package cases

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Entry is a file, folder or symbolic link that a conversation starts with.
type Entry struct {
	Path string      // relative to the workspace, unless it began with {home}
	Mode fs.FileMode // the type and the permissions
	Data []byte      // a file's content, or a link's target
}

// Entries returns all the starting files of a valid script, sorted by path. None lies below a file or a link.
func (s *Script) Entries() []Entry {
	var all []Entry
	tables := map[fs.FileMode]map[string]string{0o644: s.Files, 0o755: s.Executables, fs.ModeSymlink | 0o777: s.Symlinks}
	for mode, table := range tables {
		for name, text := range table {
			all = append(all, Entry{name, mode, []byte(text)})
		}
	}
	for name, text := range s.FilesBase64 {
		data, _ := decodeBase64(text)
		all = append(all, Entry{name, 0o644, data})
	}
	for i, e := range all {
		if e.Mode.IsRegular() && slices.Contains(s.ReadOnly, e.Path) {
			all[i].Mode &^= 0o222
		}
	}
	for _, name := range s.Folders {
		all = append(all, Entry{Path: name, Mode: fs.ModeDir | 0o755})
	}
	slices.SortFunc(all, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// Bytes returns the body of a valid page, whichever field holds it.
func (p *Page) Bytes() []byte {
	data, _ := decodeBase64(p.BodyBase64)
	return append(data, p.Body...)
}

func decodeBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
}

// staysInside reports whether a path stays in the workspace, or in the home folder if it begins there.
func staysInside(name string) bool {
	name = strings.TrimPrefix(name, "{home}/")
	return filepath.IsLocal(name) && !strings.ContainsRune(name, 0) &&
		!strings.Contains(name, "{home}") && !strings.Contains(name, "{workspace}")
}

func (s *Script) checkPath(name string) error {
	if !staysInside(name) || path.Clean(name) == "." {
		return fmt.Errorf("path %q leaves the scratch folder; "+
			"make it relative to the workspace, or begin it with {home}/", name)
	}
	for repeat := range s.Repeat {
		if strings.Contains(name, "{"+repeat+"}") {
			return fmt.Errorf("path %q uses a repeat; write it out", name)
		}
	}
	return nil
}

func (s *Script) checkFiles() error {
	entries := s.Entries()
	modes := map[string]fs.FileMode{}
	for _, e := range entries {
		if err := s.checkPath(e.Path); err != nil {
			return err
		}
		if _, twice := modes[path.Clean(e.Path)]; twice {
			return fmt.Errorf("path %q is given twice; remove one", e.Path)
		}
		modes[path.Clean(e.Path)] = e.Mode
		if _, err := decodeBase64(s.FilesBase64[e.Path]); err != nil {
			return fmt.Errorf("files_base64.%s: %w; put text under [files]", e.Path, err)
		}
		if e.Mode&fs.ModeSymlink != 0 && !linkStaysInside(e.Path, string(e.Data)) {
			return fmt.Errorf("symlinks.%s: the target %q leaves the scratch folder; "+
				"make it relative, or begin it with {home}/ or {workspace}/", e.Path, e.Data)
		}
	}
	for _, name := range s.ReadOnly {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Path == name && e.Mode.IsRegular() }) {
			return fmt.Errorf("read_only: %q is no file of the script; spell it as under [files]", name)
		}
	}
	for _, e := range entries {
		for dir := path.Dir(path.Clean(e.Path)); dir != "."; dir = path.Dir(dir) {
			if mode, ok := modes[dir]; ok && !mode.IsDir() {
				return fmt.Errorf("path %q lies below %q, which is no folder; rename one", e.Path, dir)
			}
		}
	}
	return nil
}

// linkStaysInside reports whether the link at name points into the workspace or the home folder.
func linkStaysInside(name, target string) bool {
	for _, root := range []string{"{home}/", "{workspace}/"} {
		if rest, ok := strings.CutPrefix(target+"/", root); ok {
			return staysInside("./" + rest)
		}
	}
	folder := path.Dir(strings.TrimPrefix(name, "{home}/"))
	return target != "" && !path.IsAbs(target) && staysInside(folder+"/"+target)
}
