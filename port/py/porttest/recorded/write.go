package recorded

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

const (
	// blockBytes is the size of text at which a block is closed.
	blockBytes = 256 << 10
	// draftName is the folder, inside the recording's, in which new files wait.
	draftName = ".recording"
)

var (
	unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	suiteFile    = regexp.MustCompile(`\.[0-9a-f]{12}\.cases\.gz$`)
)

// Writer replaces a folder's recording in one step. The suites' files are named by their content, so the old recording
// stays whole until its index is replaced.
type Writer struct {
	dir    string
	lock   *os.File
	drafts map[*Suite]*draft
	packer *gzip.Writer
}

// draft is the file of a suite that is being written.
type draft struct {
	path    string
	hash    hash.Hash
	size    int64
	written int    // the number of cases in the file
	text    []byte // the cases that wait for their block
	waiting int
}

// Create begins a recording. The caller must Close the writer.
func Create(dir string) (*Writer, error) {
	_, err := readIndex(dir)
	if errors.Is(err, ErrNewer) {
		return nil, err
	}
	entries, _ := os.ReadDir(dir) // The folder need not exist yet.
	has := func(match func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return match(entry.Name()) })
	}
	if err != nil && has(func(name string) bool { return name == IndexName }) && !has(suiteFile.MatchString) {
		return nil, fmt.Errorf("%s is no recording of diffrun's; move it, or name another folder", filepath.Join(dir, IndexName))
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK {
		return nil, errors.Join(fmt.Errorf("another diffrun is recording to %s", dir), lock.Close())
	}
	w := &Writer{dir: dir, lock: lock, drafts: map[*Suite]*draft{}, packer: gzip.NewWriter(nil)}
	if err := errors.Join(os.RemoveAll(w.draftFolder()), os.Mkdir(w.draftFolder(), 0o755)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Writer) draftFolder() string { return filepath.Join(w.dir, draftName) }

// Close drops whatever has not been committed.
func (w *Writer) Close() error {
	defer w.lock.Close()
	err := os.RemoveAll(w.draftFolder())
	_ = os.Remove(w.dir) // This removes only a folder that is empty.
	return err
}

func (w *Writer) draftOf(s *Suite) *draft {
	if w.drafts[s] == nil {
		w.drafts[s] = &draft{path: filepath.Join(w.draftFolder(), fmt.Sprint(len(w.drafts))), hash: sha256.New()}
	}
	return w.drafts[s]
}

// Add appends a case to a suite.
func (w *Writer) Add(s *Suite, line Line) error {
	d := w.draftOf(s)
	d.text = line.Append(d.text)
	d.waiting++
	if len(d.text) < blockBytes {
		return nil
	}
	return w.closeBlock(s, d)
}

func (w *Writer) closeBlock(s *Suite, d *draft) error {
	var member bytes.Buffer
	w.packer.Reset(&member)
	_, _ = w.packer.Write(d.text) // A buffer takes all.
	_ = w.packer.Close()
	s.Blocks = append(s.Blocks, Block{Offset: d.size, First: d.written, Cases: d.waiting})
	d.hash.Write(member.Bytes())
	d.size += int64(member.Len())
	d.written += d.waiting
	d.waiting = 0
	d.text = nil
	return appendTo(d.path, member.Bytes())
}

func appendTo(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Commit makes the index and its suites the folder's recording, and returns its size in bytes.
func (w *Writer) Commit(x *Index) (size int64, err error) {
	for _, s := range x.Suites {
		d := w.draftOf(s)
		if d.waiting > 0 || d.size == 0 {
			if err := w.closeBlock(s, d); err != nil {
				return 0, err
			}
		}
		s.SHA256 = fmt.Sprintf("%x", d.hash.Sum(nil))
		stem := strings.TrimLeft(unsafeInName.ReplaceAllString(s.Name, "_"), ".")
		s.File = fmt.Sprintf("%.100s.%.12s.cases.gz", stem, s.SHA256)
		if err := w.publish(d.path, s.File); err != nil {
			return 0, err
		}
		size += d.size
	}
	x.Format = Format
	x.Checksum = x.checksum()
	text, _ := json.MarshalIndent(x, "", " ") // The checksum has marshalled it once.
	path := filepath.Join(w.draftFolder(), IndexName)
	if err := appendTo(path, append(text, '\n')); err != nil {
		return 0, err
	}
	if err := w.publish(path, IndexName); err != nil {
		return 0, err
	}
	return size + int64(len(text)), w.removeOldFiles(x)
}

// publish moves a draft into the folder, once it is on the disk.
func (w *Writer) publish(path, name string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(w.dir, name))
}

func (w *Writer) removeOldFiles(x *Index) error {
	entries, err := os.ReadDir(w.dir)
	for _, entry := range entries {
		name := entry.Name()
		if suiteFile.MatchString(name) && !slices.ContainsFunc(x.Suites, func(s *Suite) bool { return s.File == name }) {
			err = errors.Join(err, os.Remove(filepath.Join(w.dir, name)))
		}
	}
	return err
}
