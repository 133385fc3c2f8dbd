// Package recorded reads and writes the folder of a recording, for diffrun and for package porttest.
// Other programs should not import it.
//
// The folder holds an Index in recording.json, and a file for each suite. That file is a series of gzip members,
// called blocks, so zcat reads it whole and a run reads it piece by piece. Each line is one case:
//
//	INPUT <tab> ANSWER [<tab> REMARKS]
//
// All three are JSON as the worker protocol spells it, but that a control byte stands for a path or an address of the
// run. The cases that the project lists come first, and then the generated ones, seed by seed.
package recorded

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// Format is the newest version of a recording that this release reads.
	Format = 1
	// IndexName is the file that makes a folder a recording.
	IndexName = "recording.json"
)

// ErrNewer marks a recording that a later release wrote.
var ErrNewer = errors.New("upgrade diffrun, and run `diffrun init --update`")

// Index describes a recording. Its paths are slash-separated, and relative to the project file's folder.
type Index struct {
	Format int `json:"format"`
	// Checksum covers the other members, and so the suites' files too.
	Checksum string `json:"checksum"`
	Seed     uint64 `json:"seed"`
	LastSeed uint64 `json:"last_seed"`
	// Only holds the globs that selected the suites, if any did.
	Only []string `json:"only,omitempty"`

	// Complete is the project's key: no function may be unbound.
	Complete bool `json:"complete,omitempty"`

	Reference string `json:"reference"`
	Python    string `json:"python,omitempty"`
	SQLite    string `json:"sqlite,omitempty"`
	// Sources holds the SourceHash of each of the reference's files.
	Sources map[string]string `json:"sources"`
	// Project holds the FileHash of the project file, and of each other file that lists cases or rules.
	Project map[string]string `json:"project"`
	// Seeds is the folder of saved cases, and Rules the file of accepted differences.
	Seeds  string   `json:"seeds"`
	Rules  string   `json:"rules"`
	Suites []*Suite `json:"suites"`

	Dir string `json:"-"`
}

// Suite describes the file of one suite.
type Suite struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Listed counts the cases that the project lists, and Generated those of each seed.
	Listed    int `json:"listed"`
	Generated int `json:"generated"`
	// HasFiles is set if a call starts with files in its folder. Off names the effects that were not recorded.
	HasFiles bool     `json:"has_files,omitempty"`
	Off      []string `json:"off,omitempty"`
	// About is whatever else diffrun keeps of the suite.
	About json.RawMessage `json:"about"`

	File   string  `json:"file"`
	SHA256 string  `json:"sha256"`
	Blocks []Block `json:"blocks"`
}

// Block says where a gzip member lies in its file, and which cases it holds.
type Block struct {
	Offset int64 `json:"offset"`
	First  int   `json:"first"`
	Cases  int   `json:"cases"`
}

// Open reads a recording's index, and checks that no file is damaged.
func Open(dir string) (*Index, error) {
	x, err := readIndex(dir)
	if err != nil {
		return nil, err
	}
	for _, s := range x.Suites {
		if err := x.checkFile(s); err != nil {
			return nil, x.damaged(s.File, err)
		}
	}
	return x, nil
}

func readIndex(dir string) (*Index, error) {
	x := &Index{Dir: dir}
	path := filepath.Join(dir, IndexName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no recording in %s; `diffrun record --to FOLDER` makes one", dir)
	}
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), x)
	switch {
	case x.Format > Format:
		return nil, fmt.Errorf("%s has format %d, which is newer than this release's %d; %w", path, x.Format, Format, ErrNewer)
	case err != nil:
		return nil, x.damaged(IndexName, err)
	case x.Checksum != x.checksum():
		return nil, x.damaged(IndexName, errors.New("its checksum is wrong"))
	}
	return x, nil
}

func (x Index) checksum() string {
	x.Checksum = ""
	data, _ := json.Marshal(x) // About is JSON already, and nothing else can fail.
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func (x *Index) damaged(file string, err error) error {
	return fmt.Errorf("the recording is damaged: %s: %w; restore it, or record again", filepath.Join(x.Dir, file), err)
}

func (x *Index) checkFile(s *Suite) error {
	file, err := os.Open(filepath.Join(x.Dir, s.File))
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != s.SHA256 {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// SourceHash identifies a source file, whichever line ends and byte order mark it was saved with.
func SourceHash(content []byte) string {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// FileHash is the SourceHash of a file, or "" if it cannot be read.
func FileHash(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return SourceHash(content)
}

// CheckSources fails if a file of the reference has changed. One that has been deleted has not.
func (x *Index) CheckSources(projectDir string) error {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(x.Sources)) {
		content, err := os.ReadFile(filepath.Join(projectDir, filepath.FromSlash(name)))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case SourceHash(content) != x.Sources[name]:
			changed = append(changed, name)
		}
	}
	if changed == nil {
		return nil
	}
	const problem = "the reference has changed since it was recorded in %s: %s; record again"
	return fmt.Errorf(problem, x.Dir, strings.Join(changed, ", "))
}
