package scaffold

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"taidiff/port"
)

// The library is the copy of port/py in a worker's folder. It is a Go module of its own.
const (
	// libraryModule is the library's module path, and the name of its folder.
	libraryModule = "taidiff"
	manifestName  = "manifest.json"
	// manifestFormat is the newest format of a manifest that this release reads.
	manifestFormat = 1
)

// omittedPackages need modules from outside the standard library, so a project could not build them offline.
var omittedPackages = []string{"py/zipfile"}

// manifest records what diffrun wrote into the library's folder. An update tells the user's files and edits by it.
type manifest struct {
	Format int               `json:"format"`
	SHA256 map[string]string `json:"sha256"` // by slash-separated path
}

// libraryFiles returns this release's library, by slash-separated path, without the manifest.
func libraryFiles() (map[string][]byte, error) {
	const note = "// diffrun wrote this copy of taidiff/port/py. To renew it, run \"diffrun init --update\".\n"
	files := map[string][]byte{
		"go.mod": fmt.Appendf(nil, "%smodule %s\n\ngo %s\n", note, libraryModule, goVersion),
		// If git changed the line ends, the data files would not parse and the manifest would not match.
		".gitattributes": []byte("* -text linguist-vendored\n"),
	}
	err := fs.WalkDir(port.Py, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || slices.Contains(omittedPackages, name)):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		files[path.Join("port", name)], err = port.Py.ReadFile(name)
		return err
	})
	return files, err
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func manifestOf(files map[string][]byte) manifest {
	m := manifest{Format: manifestFormat, SHA256: map[string]string{}}
	for name, content := range files {
		m.SHA256[name] = checksum(content)
	}
	return m
}

func (m manifest) encode() []byte {
	text, _ := json.MarshalIndent(m, "", "  ") // Numbers and strings cannot fail.
	return append(text, '\n')
}

// readManifest returns an empty manifest if the library has none.
func readManifest(library *os.Root) (manifest, error) {
	var m manifest
	content, err := library.ReadFile(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &m)
	}
	file := filepath.Join(library.Name(), manifestName)
	if err != nil {
		return m, fmt.Errorf("%s: %w; restore it, or delete its folder and update again", file, err)
	}
	if m.Format > manifestFormat {
		return m, fmt.Errorf("%s has format %d, so a newer diffrun wrote it; update with that one", file, m.Format)
	}
	return m, nil
}

// Update brings the library in a worker's folder to this release, and returns how many of its files changed.
// It writes nothing outside the library, and leaves alone any file there that diffrun did not write. If it would have
// to replace a file that the user has edited, it changes nothing.
func Update(worker string) (changed int, err error) {
	if err := checkUsesLibrary(worker); err != nil {
		return 0, err
	}
	files, err := libraryFiles()
	if err != nil {
		return 0, err
	}
	folder := filepath.Join(worker, libraryModule)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return 0, err
	}
	library, err := os.OpenRoot(folder)
	if err != nil {
		return 0, err
	}
	defer library.Close()
	installed, err := readManifest(library)
	if err != nil {
		return 0, err
	}
	current := manifestOf(files)
	outdated, err := outdatedFiles(library, installed, current)
	if err != nil {
		return 0, err
	}
	for _, name := range outdated {
		if content, kept := files[name]; kept {
			err = replaceFile(library, name, content)
		} else {
			err = library.Remove(name)
		}
		if err != nil {
			return 0, err
		}
	}
	// The manifest comes last, so that an update that was interrupted can be run again.
	return len(outdated), replaceFile(library, manifestName, current.encode())
}

func checkUsesLibrary(worker string) error {
	file := filepath.Join(worker, "go.mod")
	content, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%w; name the worker's folder with --worker", err)
	}
	parsed, err := modfile.ParseLax(file, content, nil)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(parsed.Require, func(r *modfile.Require) bool { return r.Mod.Path == libraryModule }) {
		return fmt.Errorf("%s does not require %s, so this worker has no copy of port/py to update; "+
			"to get one, let init write a new worker and move your functions there", file, libraryModule)
	}
	return nil
}

// outdatedFiles returns the files to write or remove. It fails if one of them is not as diffrun wrote it.
func outdatedFiles(library *os.Root, installed, current manifest) ([]string, error) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(installed.SHA256)), maps.Keys(current.SHA256))
	slices.Sort(names)
	var outdated, edited []string
	for _, name := range slices.Compact(names) {
		found := "" // The file is absent.
		content, err := library.ReadFile(name)
		if err == nil {
			found = checksum(content)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", library.Name(), err)
		}
		switch found {
		case current.SHA256[name]:
		case installed.SHA256[name], "":
			outdated = append(outdated, name)
		default:
			edited = append(edited, name)
		}
	}
	if len(edited) > 0 {
		return nil, fmt.Errorf("nothing was updated, because these files in %s are not as diffrun wrote them: %s; "+
			"save your changes elsewhere, delete the files, and update again", library.Name(), strings.Join(edited, ", "))
	}
	return outdated, nil
}

// replaceFile writes a file whole or not at all.
func replaceFile(library *os.Root, name string, content []byte) error {
	if err := library.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	unfinished := name + ".diffrun-new"
	if err := library.WriteFile(unfinished, content, 0o644); err != nil {
		return err
	}
	return library.Rename(unfinished, name)
}
