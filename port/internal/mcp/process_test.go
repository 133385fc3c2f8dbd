package mcp

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"taidiff/port/internal/text"
)

// stubborn ignores its input and SIGTERM, and with a child holds open the pipe that it is given.
const stubborn = `trap '' TERM; exec > "$0"; sleep 120 & echo running; wait`

// A script cannot show this, because a killed side gives no report.
func TestServerEndsWithKilledAgent(t *testing.T) {
	if fifo := os.Getenv("SERVER_FIFO"); fifo != "" {
		argv := []string{"sh", "-c", stubborn, fifo}
		if _, err := startProcess(argv, os.Environ(), ".", func() text.Redactor { return text.Redactor{} }); err != nil {
			t.Fatal(err)
		}
		select {}
	}
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	agent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	agent.Env = append(os.Environ(), "SERVER_FIFO="+fifo)
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	held, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	lines := bufio.NewReader(held)
	if line, err := lines.ReadString('\n'); line != "running\n" {
		t.Fatalf("the server said %q, %v", line, err)
	}
	if err := agent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = agent.Wait()

	released := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, lines)
		close(released)
	}()
	select {
	case <-released:
	case <-time.After(time.Minute):
		t.Fatal("the server or its child outlived the agent")
	}
}
