package serve

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Stdio serves on the process's standard input and output, after moving them out of reach: from
// then on os.Stdout is the standard error, os.Stdin is empty, and no child inherits the pipes.
func Stdio(tables ...Table) error {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer empty.Close()
	in, err := divert(unix.Stdin, int(empty.Fd()))
	if err != nil {
		return fmt.Errorf("take over standard input: %w", err)
	}
	out, err := divert(unix.Stdout, unix.Stderr)
	if err != nil {
		return fmt.Errorf("take over standard output: %w", err)
	}
	return Serve(in, out, tables...)
}

// divert points descriptor fd at target, and returns a private copy of what fd was.
func divert(fd, target int) (*os.File, error) {
	private, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(private), "protocol"), unix.Dup2(target, fd)
}
