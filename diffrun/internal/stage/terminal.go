package stage

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"taidiff/diffrun/internal/process"
)

const (
	terminalRows    = 24
	terminalColumns = 80
	maxTypedBytes   = 4000 // A terminal's line editor drops what is past 4,095.

	pollInterval = 10 * time.Millisecond
	quietPolls   = 50 // After so many polls without output or work, an unfinished line counts as a prompt.

	enterKey      = "\r"
	endOfInputKey = "\x04"
)

// startOnTerminal starts cmd on a new pseudo-terminal. At each prompt it types the line that nextLine gives, and
// the end of input once there are no more.
func startOnTerminal(cmd *exec.Cmd, nextLine func() (string, bool)) (*turnProcess, error) {
	control, device, err := openTerminal()
	if err != nil {
		return nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	cmd.Stdin = device
	cmd.Stdout = device
	cmd.Stderr = device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	group, err := process.Start(cmd)
	if err != nil {
		control.Close()
		device.Close()
		return nil, err
	}
	transcript := process.Collect(control, maxStdoutBytes)
	return &turnProcess{
		group:  group,
		stdout: transcript,
		stderr: transcript,
		files:  []*os.File{device},
		typist: &typist{control: control, device: device.Name(), nextLine: nextLine},
	}, nil
}

// openTerminal returns the runner's end of a new pseudo-terminal, in non-blocking mode, and the program's end.
func openTerminal() (control, device *os.File, err error) {
	blocking, device, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	err = pty.Setsize(blocking, &pty.Winsize{Rows: terminalRows, Cols: terminalColumns})
	if err == nil {
		control, err = nonBlockingCopy(blocking)
	}
	if err != nil {
		device.Close()
		return nil, nil, err
	}
	return control, device, nil
}

// nonBlockingCopy is needed because package pty leaves its file in blocking mode, where nothing can end a read.
func nonBlockingCopy(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		_ = unix.Close(fd) // The first error is the one to report.
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

// A typist types at a program only when it waits for input. Typing sooner would echo what should be hidden, and a
// program that asks for a password throws away what was typed ahead.
type typist struct {
	control  *os.File
	device   string
	nextLine func() (string, bool)

	hasTyped     bool
	lengthAtPoll int // of the transcript at the last poll
	lengthAtLine int // of the transcript when the last line was typed
	idlePolls    int // since the program last wrote, worked or was typed at
}

// poll types one line if the program waits for it.
func (t *typist) poll(transcript []byte, pid int) error {
	state := inspect(pid, t.device)
	if len(transcript) != t.lengthAtPoll || state == working {
		t.lengthAtPoll = len(transcript)
		t.idlePolls = 0
		return nil
	}
	t.idlePolls++
	if !t.waitsForInput(transcript, state) {
		return nil
	}
	t.hasTyped = true
	t.lengthAtLine = len(transcript)
	t.idlePolls = 0
	return t.typeLine()
}

func (t *typist) waitsForInput(transcript []byte, state activity) bool {
	// Until there is new output, a program that is seen reading may not yet have been handed the last line.
	tookLastLine := !t.hasTyped || len(transcript) > t.lengthAtLine
	quiet := t.idlePolls >= quietPolls
	if state == reading {
		return tookLastLine || quiet
	}
	unfinishedLine := len(transcript) > 0 && transcript[len(transcript)-1] != '\n'
	return tookLastLine && unfinishedLine && quiet
}

func (t *typist) typeLine() error {
	keys := endOfInputKey
	if line, ok := t.nextLine(); ok {
		keys = line + enterKey
	}
	if err := t.control.SetWriteDeadline(time.Now().Add(time.Second)); err != nil {
		return err
	}
	// If the terminal is full, the program is not reading, and its own time limit will report that.
	_, _ = t.control.WriteString(keys)
	return nil
}
