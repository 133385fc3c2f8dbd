package stage

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	terminalRows, terminalColumns = 24, 80
	maxTypedBytes                 = 4000 // A terminal's line editor drops what is past 4,095.

	pollInterval = 10 * time.Millisecond
	quietPolls   = 50 // so many polls without output or work make an unfinished line a prompt
)

// useTerminal connects the process to a new pseudo-terminal, at whose prompts it types the lines that next gives.
// Once next has no more, it types the end of input.
func (p *process) useTerminal(next func() (string, bool)) error {
	blocking, device, err := pty.Open()
	if err != nil {
		return fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	p.files = append(p.files, blocking, device)
	if err := pty.Setsize(blocking, &pty.Winsize{Rows: terminalRows, Cols: terminalColumns}); err != nil {
		return err
	}
	// The library leaves its file in blocking mode, where no deadline can end a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	err = unix.SetNonblock(fd, true)
	keyboard := os.NewFile(uintptr(fd), blocking.Name())
	if p.files = append(p.files, keyboard); err != nil {
		return err
	}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = device, device, device
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.stdout = collect(keyboard, false)
	p.stderr = p.stdout
	p.attend = (&typist{process: p, keyboard: keyboard, device: device.Name(), next: next}).attend
	return nil
}

// A typist types at a program only when it waits for input. Typing sooner would echo what should be hidden, and a
// program that asks for a password throws away what was typed ahead.
type typist struct {
	process  *process
	keyboard *os.File
	device   string
	next     func() (string, bool)

	seen     int // the length of the output at the last poll
	answered int // and when the last line was typed
	quiet    int // polls since the program last wrote, worked or was typed at
	typed    bool
}

func (t *typist) attend() error {
	transcript := t.process.stdout.bytes()
	state := inspect(t.process.cmd.Process.Pid, t.device)
	if t.quiet++; len(transcript) != t.seen || state == working {
		t.seen, t.quiet = len(transcript), 0
		return nil
	}
	// Until there is new output, a program that is seen reading may not yet have been handed the last line.
	fresh := !t.typed || len(transcript) > t.answered
	unfinished := len(transcript) > 0 && transcript[len(transcript)-1] != '\n'
	switch {
	case state == reading && (fresh || t.quiet >= quietPolls):
	case state == unknown && fresh && unfinished && t.quiet >= quietPolls:
	default:
		return nil
	}
	keys := "\x04"
	if line, ok := t.next(); ok {
		keys = line + "\r"
	}
	t.typed, t.answered, t.quiet = true, len(transcript), 0
	// If the terminal is full the program is not reading, and its own time limit will say so.
	if err := t.keyboard.SetWriteDeadline(time.Now().Add(time.Second)); err != nil {
		return err
	}
	_, _ = t.keyboard.WriteString(keys)
	return nil
}
