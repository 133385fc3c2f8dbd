package porttest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"taidiff/port/py"
	"taidiff/port/py/porttest/recorded"
)

// reply is what the port made of one case.
type reply struct {
	line      []byte   // of the worker protocol
	answer    *py.Dict // the same, in the form of a recorded answer
	printed   []byte
	panic     string // as Go prints one
	leftFiles bool
}

func (r reply) isUnbound() bool {
	unbound, _ := r.answer.Get("unbound")
	return unbound == true
}

// call runs one case in the current folder, and leaves that empty.
func (r *runner) call(s *recorded.Suite, input []byte) (reply, error) {
	request := fmt.Appendf(nil, `{"id":0,"fn":%s,%s`, py.Dumps(s.Name), input[1:])
	if s.Kind == "object" {
		request = fmt.Appendf(nil, `{"id":0,"fn":"$object","args":[%s,%s]}`, py.Dumps(s.Name), input)
	}
	var got reply
	if err := r.serve(request, &got); err != nil {
		return got, err
	}
	got.answer = parse(got.line)
	if got.answer != nil {
		got.answer.Delete("id")
	}
	printed, err := r.takePrinted()
	if len(printed) > 0 && got.answer != nil && !slices.Contains(s.Off, "stdout") {
		got.printed = printed
		got.answer.Set("stdout", string(printed))
	}
	left, errList := os.ReadDir(".")
	for _, entry := range left {
		got.leftFiles = true
		err = errors.Join(err, os.RemoveAll(entry.Name()))
	}
	return got, errors.Join(err, errList)
}

func (r *runner) serve(request []byte, got *reply) error {
	stdout := os.Stdout
	os.Stdout = r.printed
	defer func() {
		os.Stdout = stdout
		if cause := recover(); cause != nil {
			got.panic = fmt.Sprintf("panic: %v\n\n%s", cause, fromPanic(debug.Stack()))
		}
	}()
	var out bytes.Buffer
	err := r.worker.Serve(bytes.NewReader(request), &out)
	got.line = out.Bytes()
	return err
}

// fromPanic returns a stack as the worker would print it if it died, since an accept rule names the top frame.
// That is the function which panicked, and the worker's own functions are in package main.
func fromPanic(stack []byte) []byte {
	if build, ok := debug.ReadBuildInfo(); ok {
		stack = bytes.ReplaceAll(stack, []byte("\n"+build.Main.Path+"."), []byte("\nmain."))
	}
	lines := bytes.SplitAfter(stack, []byte("\n"))
	first := 1
	for i, line := range lines {
		if bytes.HasPrefix(line, []byte("panic(")) {
			first = i + 2 // A frame takes two lines.
		}
	}
	return bytes.Join(slices.Concat(lines[:1], lines[first:]), nil)
}

func (r *runner) takePrinted() ([]byte, error) {
	size, err := r.printed.Seek(0, io.SeekCurrent)
	if err != nil || size == 0 {
		return nil, err
	}
	text := make([]byte, size)
	_, errRead := r.printed.ReadAt(text, 0)
	_, errSeek := r.printed.Seek(0, io.SeekStart)
	return text, errors.Join(errRead, errSeek)
}
