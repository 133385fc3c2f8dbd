package porttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"taidiff/port/py/porttest/recorded"
)

// judge is a process of `diffrun judge`, which starts when it is first needed.
type judge struct {
	projectFile, recording string

	cmd       *exec.Cmd
	questions io.WriteCloser
	verdicts  *json.Decoder
	stderr    bytes.Buffer
	err       error
}

func (j *judge) ask(q recorded.Question) (recorded.Verdict, error) {
	var verdict recorded.Verdict
	if j.cmd == nil {
		j.err = j.start()
	}
	if j.err != nil {
		return verdict, j.err
	}
	if json.NewEncoder(j.questions).Encode(q) != nil || j.verdicts.Decode(&verdict) != nil {
		j.close()
		j.err = fmt.Errorf("diffrun ended: %s", bytes.TrimSpace(j.stderr.Bytes()))
	}
	return verdict, j.err
}

func (j *judge) start() error {
	j.cmd = exec.Command("diffrun", "judge", "--project", j.projectFile, "--recorded", j.recording)
	j.cmd.Dir = filepath.Dir(j.projectFile)
	j.cmd.Stderr = &j.stderr
	in, errIn := j.cmd.StdinPipe()
	out, errOut := j.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, j.cmd.Start()); err != nil {
		return err
	}
	j.questions, j.verdicts = in, json.NewDecoder(out)
	return nil
}

func (j *judge) close() {
	if j.questions != nil {
		j.questions.Close()
		_ = j.cmd.Wait() // If it failed, ask says so.
		j.questions = nil
	}
}
