package process

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestRun(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "here"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for code, want := range map[string]string{
		`[ -f here ] && [ "$A" = b ]`:    "",
		`echo out; echo err >&2; exit 3`: "exit status 3\nout\nerr",
	} {
		err := Run(t.Context(), []string{"sh", "-c", code}, dir, []string{"A=b", "PATH=" + os.Getenv("PATH")})
		switch {
		case (err == nil) != (want == ""):
			t.Errorf("%s: got %v, want %q", code, err, want)
		case err != nil && !strings.HasPrefix(err.Error(), "sh -c "+code+": "+want):
			t.Errorf("%s: got %q, want %q", code, err, want)
		}
	}
}

func TestRunQuotesOnlyTheEndOfALongOutput(t *testing.T) {
	err := Run(t.Context(), []string{"sh", "-c", "seq 100000; false"}, "", nil)
	if err == nil || !strings.HasSuffix(err.Error(), "\n100000") || len(err.Error()) > runOutputBytes+100 {
		t.Errorf("got %.200v", err)
	}
}

// The child holds a FIFO open, so the test reads the FIFO's end exactly when the child is dead.
func TestRunKillsChildrenWhenCancelled(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() { result <- Run(ctx, []string{"sh", "-c", `sleep 900 >"$0" & wait`, fifo}, "", nil) }()
	file, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cancel()
	if _, err := io.ReadAll(file); err != nil {
		t.Error(err)
	}
	if err := <-result; err == nil || !strings.Contains(err.Error(), "signal: killed") {
		t.Errorf("got %v, want the signal", err)
	}
	if err := Run(ctx, []string{"true"}, "", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after the cancellation: got %v", err)
	}
}
