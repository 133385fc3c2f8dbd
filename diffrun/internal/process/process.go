// Package process starts programs in process groups of their own, so that their children can be ended with them,
// and collects what they write.
package process

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// runOutputBytes is how much of the end of a failed program's output Run quotes.
	runOutputBytes = 8 << 10
	// runOutputWait is how long Run waits for children that still write after the program has ended.
	runOutputWait = time.Second
)

// A Group is a started program, called the leader, and the processes that it starts.
type Group struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts cmd as the leader of a new process group. The caller must Kill the group, which otherwise ends with
// the runner.
func Start(cmd *exec.Cmd) (*Group, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A new session is a new group already, and the system refuses a request for both.
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid
	if err := theWatchdog.start(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	theWatchdog.watch(cmd.Process.Pid, true)
	g := &Group{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // State gives the outcome.
		close(g.exited)
	}()
	return g, nil
}

// Pid returns the leader's process id.
func (g *Group) Pid() int { return g.cmd.Process.Pid }

// Exited returns a channel that is closed when the leader has ended. Its children may still run.
func (g *Group) Exited() <-chan struct{} { return g.exited }

// State waits for the leader to end, and returns how it ended.
func (g *Group) State() *os.ProcessState {
	<-g.exited
	return g.cmd.ProcessState
}

// Kill kills every process of the group, and waits for the leader to end. Do not call it long after the group has
// ended, because the system may have given its id to another.
func (g *Group) Kill() {
	_ = syscall.Kill(-g.Pid(), syscall.SIGKILL) // The group may be empty by now.
	_ = g.cmd.Process.Kill()                    // The leader may have moved to another group.
	theWatchdog.watch(g.Pid(), false)
	<-g.exited
}

// Run runs a program to its end. A nil env stands for the runner's own environment. If ctx ends first, Run kills
// the program's group. The error quotes the command line and the end of the output.
func Run(ctx context.Context, argv []string, dir string, env []string) error {
	var output bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.WaitDelay = runOutputWait
	if err := runToEnd(ctx, cmd); err != nil {
		end := LastBytes(output.Bytes(), runOutputBytes)
		return fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, bytes.TrimSpace(end))
	}
	return nil
}

// runToEnd leaves the children of a program that ends by itself alive, because a build tool may start a daemon.
func runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	group, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-group.Exited():
		theWatchdog.watch(group.Pid(), false)
	case <-ctx.Done():
		group.Kill()
	}
	if state := group.State(); !state.Success() {
		return &exec.ExitError{ProcessState: state}
	}
	return nil
}
