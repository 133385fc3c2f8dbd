package ospath

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// limitFileSize makes a larger write fail part of the way, as on a full disk. Go ignores the signal that goes with it.
func limitFileSize(t *testing.T, size uint64) (lift func()) {
	t.Helper()
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
	return func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
}

func TestAFailedWriteLeavesTheFolderAsItWas(t *testing.T) {
	const limit = 1 << 20
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	must(t, os.WriteFile(in("single"), []byte("old"), 0o600))
	must(t, os.WriteFile(in("linked"), []byte("old"), 0o600))
	must(t, os.Link(in("linked"), in("twin")))
	for name, want := range map[string]string{"single": "old", "linked": "old", "new": ""} {
		lift := limitFileSize(t, limit)
		err := WriteFile(in(name), make([]byte, limit+1))
		lift()
		if err == nil || !strings.HasSuffix(err.Error(), "File too large: "+Repr(in(name))) {
			t.Errorf("%s: got %v, want an error that names the file", name, err)
		}
		if got, _ := os.ReadFile(in(name)); string(got) != want {
			t.Errorf("%s holds %d bytes, want %q", name, len(got), want)
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 3 {
		t.Errorf("the folder holds %v, want its three names", entries)
	}
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	const size = 1 << 16
	path := filepath.Join(t.TempDir(), "file")
	must(t, WriteFile(path, make([]byte, size)))
	var writers sync.WaitGroup
	for letter := range byte(4) {
		writers.Go(func() {
			for range 10 {
				if err := WriteFile(path, bytes.Repeat([]byte{letter}, size)); err != nil {
					t.Error(err)
				}
				got, err := os.ReadFile(path)
				if len(got) != size || bytes.Count(got, got[:1]) != size {
					t.Errorf("read %d bytes (%v), want %d of one writer", len(got), err, size)
				}
			}
		})
	}
	writers.Wait()
}
