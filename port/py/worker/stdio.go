package worker

import (
	"fmt"
	"os"
	"syscall"
)

// takeStdio returns the process's standard input and output, after moving them out of reach. From then on os.Stdout
// is the standard error, os.Stdin is empty, and no child inherits the pipes.
func takeStdio() (in, out *os.File, err error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer empty.Close()
	in, err = divert(syscall.Stdin, int(empty.Fd()))
	if err != nil {
		return nil, nil, fmt.Errorf("take over standard input: %w", err)
	}
	out, err = divert(syscall.Stdout, syscall.Stderr)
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
