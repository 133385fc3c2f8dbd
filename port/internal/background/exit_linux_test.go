package background_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// lingering makes a prompt that runs a long command. begun is closed once it runs, and ended once it is gone.
func lingering(t *testing.T) (prompt string, begun, ended chan struct{}) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	begun, ended = make(chan struct{}), make(chan struct{})
	go func() {
		if pipe, err := os.Open(path); err == nil {
			defer pipe.Close()
			close(begun)
			_, _ = io.Copy(io.Discard, pipe)
			close(ended)
		}
	}()
	seconds := int((patience + 10*time.Second).Seconds())
	return fmt.Sprintf(`shell {"command": "sleep %d 3> %s; true", "timeout": 3600}`, seconds, path), begun, ended
}

func TestExitKillsASubAgentsCommand(t *testing.T) {
	eachSide(t, func(t *testing.T, side string) {
		task, begun, ended := lingering(t)
		s := newSite(t, func(ctx context.Context, prompt string, nth int) {
			if strings.HasPrefix(prompt, "fork") && nth == 2 {
				select {
				case <-begun:
				case <-ctx.Done():
				}
			}
		})
		s.run(s.command(side, "--yes", `fork {"task": `+quote(task)+`}`), 0, "which was still running")
		s.await(ended)
	})
}

func (s *site) terminal() (keyboard, device *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	s.must(err)
	s.must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	s.must(err)
	device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	s.must(err)
	s.t.Cleanup(func() { keyboard.Close(); device.Close() })
	return keyboard, device
}

func TestAChatRunsJobsUntilItEnds(t *testing.T) {
	eachSide(t, func(t *testing.T, side string) {
		prompt, begun, ended := lingering(t)
		s := newSite(t, nil)
		s.addDueJob(side, "a", `shell {"command": "true"}`)
		s.addDueJob(side, "b", prompt)
		s.query("UPDATE schedules SET approved = 1 WHERE name = 'b' RETURNING name")
		s.run(s.command(side, "one shot"), 0, "one shot")
		s.wantOutcomes("")

		keyboard, device := s.terminal()
		var notes strings.Builder
		chat := s.command(side, "--yes")
		chat.Stdin, chat.Stderr = device, &notes
		s.must(chat.Start())
		s.await(begun)
		_, err := keyboard.WriteString("\x04")
		s.must(err)
		s.must(chat.Wait())
		s.await(ended)
		s.wantOutcomes("ok")
		if want := "schedule a: ok: error: denied"; !strings.Contains(notes.String(), want) {
			t.Errorf("got %q, want %q", notes.String(), want)
		}
	})
}
