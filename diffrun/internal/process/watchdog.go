package process

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// watchdogScript reads lines that each list all the live groups. Its input ends when the runner does, in whatever
// way, and it then kills the groups of the last line.
const watchdogScript = `while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done`

// A watchdog is a process that outlives the runner, so that a runner that is killed leaves no group running.
type watchdog struct {
	mu     sync.Mutex
	stdin  io.WriteCloser
	groups []string
}

var theWatchdog watchdog

// start starts the process if it does not run yet.
func (w *watchdog) start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stdin != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir = "/"
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // A signal to the runner's group must not reach it.
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the shell that cleans up after the runner: %w", err)
	}
	w.stdin = stdin
	return nil
}

// watch adds a group to those that end with the runner, or takes it away.
func (w *watchdog) watch(group int, watched bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id := strconv.Itoa(group)
	w.groups = slices.DeleteFunc(w.groups, func(other string) bool { return other == id })
	if watched {
		w.groups = append(w.groups, id)
	}
	_, _ = io.WriteString(w.stdin, strings.Join(w.groups, " ")+"\n") // If someone has killed it, the run can still go on.
}
