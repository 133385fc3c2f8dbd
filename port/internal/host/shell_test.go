package host

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// cancelOnWrite ends a command as soon as it prints.
type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(piece []byte) (int, error) {
	cancel()
	return len(piece), nil
}

func TestAnInterruptedCommandCleansUpOnlyWithAGrace(t *testing.T) {
	for grace, wantCleaned := range map[time.Duration]bool{0: false, time.Minute: true} {
		folder := t.TempDir()
		shell, err := NewShell(&Host{Workspace: folder})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		const command = "trap ': > cleaned; exit' TERM; echo ready; while :; do :; done"
		_, err = shell.WithGrace(grace).Run(ctx, command, nil, time.Minute, cancelOnWrite(cancel), io.Discard)
		cancel()
		_, missing := os.Stat(filepath.Join(folder, "cleaned"))
		if cleaned := missing == nil; !errors.Is(err, context.Canceled) || cleaned != wantCleaned {
			t.Errorf("with a grace of %v: got %v, and cleaned is %v", grace, err, cleaned)
		}
	}
}

func TestACommandThatIgnoresItsGraceIsKilled(t *testing.T) {
	shell, err := NewShell(&Host{Workspace: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const command = "trap '' TERM; echo ready; while :; do :; done"
	_, err = shell.WithGrace(20*time.Millisecond).Run(ctx, command, nil, time.Minute, cancelOnWrite(cancel), io.Discard)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
