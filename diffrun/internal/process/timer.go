package process

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// timerSteps is the number of steps into which a time limit is cut.
	timerSteps = 10
	// maxStretch is the most by which a busy machine prolongs a time limit.
	maxStretch = 5
)

// A Timer holds a group to a time limit. It leaves out the time for which the runner was stopped, as by Ctrl-Z, and on
// Linux the time for which the group waited for a processor.
//
// The caller waits for Step, and calls Expired each time that wait runs out.
type Timer struct {
	group  *Group
	step   time.Duration
	left   time.Duration
	queued map[string]time.Duration // of each thread, at the end of the last step
}

// Timer starts a time limit. That costs nothing until its first step has passed.
func (g *Group) Timer(limit time.Duration) Timer {
	return Timer{group: g, step: max(limit/timerSteps, time.Millisecond), left: limit}
}

// Step returns how long to wait before each call of Expired.
func (t *Timer) Step() time.Duration { return t.step }

// Expired counts one step, however long it really took, and reports whether the limit is used up.
func (t *Timer) Expired() bool {
	queued := t.group.queuedTimes()
	var lost time.Duration
	if t.queued != nil {
		for thread, total := range queued {
			lost = max(lost, total-t.queued[thread])
		}
	}
	t.queued = queued
	t.left -= max(t.step-lost, t.step/maxStretch)
	return t.left < t.step/2
}

// queuedTimes returns how long each thread of the group has waited for a processor. Without /proc it is empty.
func (g *Group) queuedTimes() map[string]time.Duration {
	times := map[string]time.Duration{}
	for _, pid := range All() {
		if group, err := unix.Getpgid(pid); err != nil || group != g.Pid() {
			continue
		}
		files, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/schedstat")
		for _, file := range files {
			data, _ := os.ReadFile(file) // The thread may have just ended.
			if fields := strings.Fields(string(data)); len(fields) > 1 {
				nanoseconds, _ := strconv.ParseInt(fields[1], 10, 64)
				times[file] = time.Duration(nanoseconds)
			}
		}
	}
	return times
}

// All returns the ids of the machine's processes. Without /proc it returns none.
func All() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
