package stage

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// These values are Linux's. They are spelt out, so that the package builds on other systems too.
const (
	syscallArguments = 6

	realTimeClock  = 0
	monotonicClock = 1
	absoluteSleep  = 1   // TIMER_ABSTIME
	futexCommand   = 127 // the bits of an operation that are no flags
	futexWait      = 0   // the command whose time limit is relative
	futexRealTime  = 256 // FUTEX_CLOCK_REALTIME

	pollEntryBytes = 8
	maxPolledFiles = 1024
)

// syscallNames names the system calls in which a thread can wait for input or for a time. It is nil on other processors.
var syscallNames = map[string]map[string]string{
	"amd64": {
		"0": "read", "19": "read", "7": "poll", "271": "ppoll", "23": "select", "270": "pselect", "232": "epoll",
		"281": "epoll", "441": "epoll2", "35": "nanosleep", "230": "clock_nanosleep", "202": "futex", "219": "restart",
	},
	"arm64": {
		"63": "read", "65": "read", "73": "ppoll", "72": "pselect", "22": "epoll",
		"441": "epoll2", "101": "nanosleep", "115": "clock_nanosleep", "98": "futex", "128": "restart",
	},
}[runtime.GOARCH]

// A wait is what can end a thread's sleep. The fields are those of an activity.
type wait struct {
	reads, polls bool
	timer        time.Duration
}

// wait reads a system call, given as its number and its arguments.
func (t thread) wait(call []string) wait {
	var arg [syscallArguments]uint64
	for i := range arg {
		arg[i], _ = strconv.ParseUint(call[i+1], 0, 64)
	}
	switch syscallNames[call[0]] {
	case "read":
		return wait{reads: t.isInput(arg[0]), timer: forever}
	case "poll":
		return wait{polls: t.pollHasInput(arg[0], arg[1]), timer: milliseconds(arg[2])}
	case "ppoll":
		return wait{polls: t.pollHasInput(arg[0], arg[1]), timer: t.duration(arg[2], time.Nanosecond)}
	case "select":
		return wait{polls: t.setHasInput(arg[1], arg[0]), timer: t.duration(arg[4], time.Microsecond)}
	case "pselect":
		return wait{polls: t.setHasInput(arg[1], arg[0]), timer: t.duration(arg[4], time.Nanosecond)}
	case "epoll":
		return wait{polls: t.epollHasInput(arg[0]), timer: milliseconds(arg[3])}
	case "epoll2":
		return wait{polls: t.epollHasInput(arg[0]), timer: t.duration(arg[3], time.Nanosecond)}
	case "nanosleep":
		return wait{timer: t.duration(arg[0], time.Nanosecond)}
	case "clock_nanosleep":
		if arg[1]&absoluteSleep != 0 {
			return wait{timer: t.until(arg[2], int32(arg[0]))}
		}
		return wait{timer: t.duration(arg[2], time.Nanosecond)}
	case "futex":
		return wait{timer: t.futexTimer(arg[1], arg[3])}
	case "restart": // Only a call with a time limit is restarted in this way, and the limit cannot be seen.
		return wait{timer: 0}
	}
	return wait{timer: forever}
}

func (t thread) isInput(fd uint64) bool {
	file, _ := os.Readlink(filepath.Join(t.folder, "fd", strconv.FormatUint(fd, 10)))
	return file == t.input || file == "/dev/tty"
}

// memory returns bytes of the thread's memory. Those that cannot be read are zero.
func (t thread) memory(address, size uint64) []byte {
	data := make([]byte, size)
	if f, err := os.Open(filepath.Join(t.folder, "mem")); err == nil {
		defer f.Close()
		_, _ = f.ReadAt(data, int64(address))
	}
	return data
}

func (t thread) pollHasInput(address, count uint64) bool {
	entries := t.memory(address, min(count, maxPolledFiles)*pollEntryBytes)
	for ; len(entries) > 0; entries = entries[pollEntryBytes:] {
		if t.isInput(uint64(binary.NativeEndian.Uint32(entries))) {
			return true
		}
	}
	return false
}

func (t thread) setHasInput(address, count uint64) bool {
	bits := t.memory(address, (min(count, maxPolledFiles)+7)/8)
	for fd := range min(count, maxPolledFiles) {
		if bits[fd/8]&(1<<(fd%8)) != 0 && t.isInput(fd) {
			return true
		}
	}
	return false
}

func (t thread) epollHasInput(epoll uint64) bool {
	for line := range strings.Lines(t.file("fdinfo/" + strconv.FormatUint(epoll, 10))) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "tfd:" {
			if fd, err := strconv.ParseUint(words[1], 10, 64); err == nil && t.isInput(fd) {
				return true
			}
		}
	}
	return false
}

func milliseconds(arg uint64) time.Duration {
	if int32(arg) < 0 {
		return forever
	}
	return time.Duration(int32(arg)) * time.Millisecond
}

// duration reads a count of seconds and a count of a smaller unit. A null address stands for no limit.
func (t thread) duration(address uint64, unit time.Duration) time.Duration {
	if address == 0 {
		return forever
	}
	data := t.memory(address, 16)
	seconds := binary.NativeEndian.Uint64(data)
	if seconds > math.MaxUint32 {
		return forever
	}
	return time.Duration(seconds)*time.Second + time.Duration(binary.NativeEndian.Uint64(data[8:]))*unit
}

// until reads a moment on a clock, and returns the time that is left.
func (t thread) until(address uint64, clock int32) time.Duration {
	moment := t.duration(address, time.Nanosecond)
	var now unix.Timespec
	if moment == forever || unix.ClockGettime(clock, &now) != nil {
		return moment
	}
	return moment - time.Duration(now.Nano())
}

func (t thread) futexTimer(operation, address uint64) time.Duration {
	switch {
	case operation&futexCommand == futexWait:
		return t.duration(address, time.Nanosecond)
	case operation&futexRealTime != 0:
		return t.until(address, realTimeClock)
	}
	return t.until(address, monotonicClock)
}
