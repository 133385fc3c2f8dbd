package tools

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// endsWithFile is a context that is cancelled once a file is gone.
type endsWithFile struct {
	context.Context
	cancel context.CancelFunc
	path   string
}

func (c endsWithFile) Err() error {
	if _, err := os.Stat(c.path); err != nil {
		c.cancel()
	}
	return c.Context.Err()
}

func TestAnInterruptStopsARecursiveDelete(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := removeTree(endsWithFile{ctx, cancel, filepath.Join(folder, "a")}, folder, true)
	left, _ := os.ReadDir(folder)
	if !errors.Is(err, context.Canceled) || len(left) != 2 {
		t.Errorf("got %v with %v left, want to stop after the first file", err, left)
	}
}
