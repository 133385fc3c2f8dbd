package process

import (
	"errors"
	"os"
	"os/exec"
)

// Pipes holds the runner's ends of the pipes to a process. The caller closes them.
type Pipes struct {
	Stdin, Stdout, Stderr *os.File
}

// StartPiped is Start with the three standard streams of cmd connected to new pipes.
func StartPiped(cmd *exec.Cmd) (*Group, Pipes, error) {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	cmd.Stdin = childIn
	cmd.Stdout = childOut
	cmd.Stderr = childErr

	var group *Group
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		group, err = Start(cmd)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, Pipes{}, err
	}
	return group, Pipes{Stdin: stdin, Stdout: stdout, Stderr: stderr}, nil
}

// closeAll accepts nil files, which a failed os.Pipe returns.
func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
