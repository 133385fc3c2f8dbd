package stage

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// An activity is what a program on a terminal is doing, as far as /proc tells.
type activity int

const (
	unknown activity = iota // asleep on something else, such as poll or select; or there is no /proc
	working                 // running, or waiting for a processor
	reading                 // blocked in a read of the terminal
)

// inspect looks at the threads of a process and of its descendants. It returns reading if any of them reads the
// terminal, or else working if any of them works.
func inspect(pid int, device string) activity {
	found := unknown
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*")
	for _, thread := range threads {
		found = max(found, inspectThread(thread, device))
		for _, field := range procFields(thread, "children") {
			if child, err := strconv.Atoi(field); err == nil {
				found = max(found, inspect(child, device))
			}
		}
	}
	return found
}

func inspectThread(thread, device string) activity {
	// The file holds "running", or the number of a system call and then its arguments.
	call := procFields(thread, "syscall")
	if len(call) == 1 && call[0] == "running" {
		return working
	}
	if len(call) < 2 || call[0] != strconv.Itoa(syscall.SYS_READ) {
		return unknown
	}
	fd, err := strconv.ParseUint(call[1], 0, 32)
	if err != nil {
		return unknown
	}
	file, _ := os.Readlink(filepath.Join(thread, "fd", strconv.FormatUint(fd, 10)))
	if file == device || file == "/dev/tty" {
		return reading
	}
	return unknown
}

// procFields returns the words of a file in /proc, and none if the thread has ended or may not be inspected.
func procFields(thread, name string) []string {
	data, _ := os.ReadFile(filepath.Join(thread, name))
	return strings.Fields(string(data))
}
