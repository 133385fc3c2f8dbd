package stage

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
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

	enterKey      = "\r"
	endOfInputKey = "\x04"
)

// startOnTerminal starts cmd on a new pseudo-terminal.
func startOnTerminal(cmd *exec.Cmd) (*program, error) {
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
	return &program{
		group:     group,
		stdout:    transcript,
		stderr:    transcript,
		files:     []*os.File{device},
		input:     terminalInput{control},
		inputName: device.Name(),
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

// A terminalInput types lines at a terminal.
type terminalInput struct{ control *os.File }

func (in terminalInput) send(line string) { in.press(strings.TrimSuffix(line, "\n") + enterKey) }
func (in terminalInput) sendEnd()         { in.press(endOfInputKey) }

// press gives up if the terminal is full. The program is not reading then, and its time limit will report that.
func (in terminalInput) press(keys string) {
	if in.control.SetWriteDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = in.control.WriteString(keys)
	}
}
