package worker

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// offeredStdout returns the descriptor on which diffrun takes what functions print, if it gave the process one.
func offeredStdout() (fd int, offered bool) {
	const variable = "DIFFRUN_STDOUT_FD"
	fd, err := strconv.Atoi(os.Getenv(variable))
	var stat syscall.Stat_t
	// A wrapper may pass the variable on and close the descriptor.
	if err != nil || os.Unsetenv(variable) != nil || syscall.Fstat(fd, &stat) != nil {
		return 0, false
	}
	if stat.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		return 0, false
	}
	syscall.CloseOnExec(fd)
	return fd, true
}

// takeStdio returns the process's standard input and output, after moving them out of reach. From then on os.Stdout
// writes to the descriptor prints, os.Stdin is empty, and no child inherits the pipes.
func takeStdio(prints int) (in, out *os.File, err error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer empty.Close()
	in, err = divert(syscall.Stdin, int(empty.Fd()))
	if err != nil {
		return nil, nil, fmt.Errorf("take over standard input: %w", err)
	}
	out, err = divert(syscall.Stdout, prints)
	if err != nil {
		return nil, nil, fmt.Errorf("take over standard output: %w", err)
	}
	return in, out, nil
}

// divert points descriptor fd at target, and returns a private copy of what fd was.
func divert(fd, target int) (*os.File, error) {
	syscall.ForkLock.RLock() // No child may start between the copy and its mark.
	defer syscall.ForkLock.RUnlock()
	private, err := syscall.Dup(fd)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(private)
	return os.NewFile(uintptr(private), "protocol"), dup2(target, fd)
}
