package py

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
)

var osErrorClasses = map[syscall.Errno]string{
	syscall.EACCES:       "PermissionError",
	syscall.EAGAIN:       "BlockingIOError",
	syscall.EALREADY:     "BlockingIOError",
	syscall.ECHILD:       "ChildProcessError",
	syscall.ECONNABORTED: "ConnectionAbortedError",
	syscall.ECONNREFUSED: "ConnectionRefusedError",
	syscall.ECONNRESET:   "ConnectionResetError",
	syscall.EEXIST:       "FileExistsError",
	syscall.EINPROGRESS:  "BlockingIOError",
	syscall.EINTR:        "InterruptedError",
	syscall.EISDIR:       "IsADirectoryError",
	syscall.ENOENT:       "FileNotFoundError",
	syscall.ENOTDIR:      "NotADirectoryError",
	syscall.EPERM:        "PermissionError",
	syscall.EPIPE:        "BrokenPipeError",
	syscall.ESHUTDOWN:    "BrokenPipeError",
	syscall.ESRCH:        "ProcessLookupError",
	syscall.ETIMEDOUT:    "TimeoutError",
}

// OSError is the exception that Python raises where a system call gave Go err. The file names, at
// most two, are those that the Python call was given. An *Error is returned as it is, and an error
// with no error number keeps its text.
func OSError(err error, filenames ...string) *Error {
	if raised, ok := errors.AsType[*Error](err); ok {
		return raised
	}
	errno, ok := errnoOf(err)
	if !ok {
		return &Error{Type: "OSError", Message: err.Error()}
	}
	class, ok := osErrorClasses[errno]
	if !ok {
		class = "OSError"
	}
	message := fmt.Sprintf("[Errno %d] %s", int(errno), strerror(errno))
	separator := ": "
	for _, name := range filenames {
		message += separator + Repr(name)
		separator = " -> "
	}
	return &Error{Type: class, Message: message}
}

// errnoOf also knows the errors that Go finds without a system call.
func errnoOf(err error) (syscall.Errno, bool) {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno, true
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, exec.ErrNotFound):
		return syscall.ENOENT, true
	case errors.Is(err, fs.ErrExist):
		return syscall.EEXIST, true
	case errors.Is(err, fs.ErrPermission):
		return syscall.EACCES, true
	}
	return 0, false
}

// strerror restores the C library's text, which Go keeps with a small first letter.
func strerror(errno syscall.Errno) string {
	text := errno.Error()
	if number, unknown := strings.CutPrefix(text, "errno "); unknown {
		return "Unknown error " + number
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
