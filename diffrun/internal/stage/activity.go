package stage

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// forever is the time limit of a wait that has none.
const forever = time.Duration(math.MaxInt64)

// An activity is what a process and its descendants are doing at one moment, as far as /proc tells.
type activity struct {
	// known is false if some thread sleeps in a way that cannot be seen, as on a system without /proc.
	known bool
	// working is set if a thread runs, waits for a processor or a disk, or is stopped.
	working bool
	// reads is set if a thread is blocked in a read of the input. polls is set if one waits for it among other things.
	reads, polls bool
	// timer is the shortest time limit of the threads' waits.
	timer time.Duration
	// wakes changes whenever a thread has run.
	wakes uint64
}

// inspect looks at a process and its descendants. input is their standard input, as a link in /proc names it.
func inspect(pid int, input string) activity {
	threads := threadsOf(strconv.Itoa(pid))
	found := activity{known: len(threads) > 0, timer: forever}
	for _, folder := range threads {
		thread{folder: folder, input: input}.addTo(&found)
	}
	return found
}

// threadsOf returns the folders in /proc of the threads of a process and of its descendants.
func threadsOf(pid string) []string {
	own, _ := filepath.Glob("/proc/" + pid + "/task/*") // The pattern is valid.
	all := own
	for _, folder := range own {
		for child := range strings.FieldsSeq(thread{folder: folder}.file("children")) {
			all = append(all, threadsOf(child)...)
		}
	}
	return all
}

// A thread is a folder in /proc.
type thread struct{ folder, input string }

// file returns one of the thread's files, or "" if the thread has ended or may not be inspected.
func (t thread) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(t.folder, name))
	return string(data)
}

func (t thread) addTo(a *activity) {
	if times := strings.Fields(t.file("schedstat")); len(times) == 3 {
		slices, _ := strconv.ParseUint(times[2], 10, 64)
		a.wakes += slices
	}
	stat := t.file("stat")
	state := stat[strings.LastIndex(stat, ")")+1:] // It follows the name, which may hold anything.
	// This file holds "running", or the number of a system call and then its arguments.
	call := strings.Fields(t.file("syscall"))
	switch {
	case strings.HasPrefix(state, " Z"):
	case !strings.HasPrefix(state, " S"), len(call) == 1:
		a.working = true
	case len(call) <= syscallArguments || syscallNames == nil:
		a.known = false
	default:
		w := t.wait(call)
		a.reads = a.reads || w.reads
		a.polls = a.polls || w.polls
		a.timer = min(a.timer, w.timer)
	}
}
