package stage

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/process"
)

const (
	maxStdoutBytes = 16 << 20 // of one process of a command
	maxStderrBytes = 16 << 10 // the end of stderr that is kept
	maxCutOffBytes = 16 << 10 // the start of stdout that is kept of a process that was cut short

	pollInterval = 10 * time.Millisecond
	// maxPollCredit is the most sleep that one poll may vouch for. In a longer gap the whole machine may have stalled.
	maxPollCredit = 100 * time.Millisecond
)

var errStdoutFlood = fmt.Errorf("%w: more than %d MiB on stdout", ErrFlood, maxStdoutBytes>>20)

// A program is a started command.
type program struct {
	group          *process.Group
	stdout, stderr *process.Output // on a terminal they are the same
	input          keyboard
	inputName      string           // as a link in /proc names it
	files          []*os.File       // closed once the process has ended
	signals        []syscall.Signal // that the script has sent
}

// A keyboard is a program's standard input. Its methods do not wait for the program.
type keyboard interface {
	send(text string)
	sendEnd()
}

// startOnPipes starts cmd with a pipe for each of its standard streams.
func startOnPipes(cmd *exec.Cmd) (*program, error) {
	group, pipes, err := process.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	p := &program{
		group:  group,
		stdout: process.Collect(pipes.Stdout, maxStdoutBytes),
		stderr: process.CollectEnd(pipes.Stderr, maxStderrBytes),
		input:  &pipeInput{file: pipes.Stdin},
		files:  []*os.File{pipes.Stdin},
	}
	if info, err := pipes.Stdin.Stat(); err == nil {
		p.inputName = fmt.Sprintf("pipe:[%d]", info.Sys().(*syscall.Stat_t).Ino)
	}
	return p, nil
}

// A pipeInput writes in the background, because a program need not read its input.
type pipeInput struct {
	file *os.File
	done chan struct{} // closed when all that was asked so far is done
}

func (in *pipeInput) send(text string) {
	in.later(func() { _, _ = io.WriteString(in.file, text) })
}

func (in *pipeInput) sendEnd() { in.later(func() { in.file.Close() }) }

func (in *pipeInput) later(step func()) {
	earlier := in.done
	done := make(chan struct{})
	in.done = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		step()
	}()
}

// A watcher follows a program until it ends.
type watcher struct {
	*program
	traffic *traffic
	limit   time.Duration
	// typeNext gives the program its next input, and reports whether that begins a turn. It is nil if the program has
	// had all its input.
	typeNext func(midTurn bool) (newTurn bool)
	typist   typist
}

// wait returns once the process has ended, its group is killed and its files are closed. The error says why the
// process was cut short.
func (w *watcher) wait(ctx context.Context) error {
	err := w.watch(ctx)
	w.group.Kill()
	w.stdout.Close()
	w.stderr.Close()
	for _, file := range w.files {
		file.Close()
	}
	if err == nil && len(w.stdout.Bytes()) > maxStdoutBytes {
		return errStdoutFlood
	}
	return err
}

// watch returns nil when the process ends by itself, or an error as soon as it must be stopped.
func (w *watcher) watch(ctx context.Context) error {
	ticks := time.Tick(pollInterval)
	lastPoll := time.Now()
	turnStart := lastPoll
	timer := w.group.Timer(w.limit)
	step := time.After(timer.Step())
	for {
		select {
		case <-w.group.Exited():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-w.stdout.Overflow():
			return errStdoutFlood
		case <-step:
			if timer.Expired() {
				return fmt.Errorf("%w: still running after %v; a higher `timeout` under [conversation] gives it longer",
					ErrTimeout, w.limit)
			}
			step = time.After(timer.Step())
		case name := <-w.traffic.signals:
			w.signal(name)
		case <-ticks:
			now := time.Now()
			elapsed := min(now.Sub(lastPoll), maxPollCredit)
			lastPoll = now
			if newTurn := w.poll(elapsed, max(0, w.limit-now.Sub(turnStart))); newTurn {
				turnStart = now
				timer = w.group.Timer(w.limit)
			}
		}
	}
}

// poll looks at the program if there is a reason to, and types at it if it waits for that.
func (w *watcher) poll(elapsed, left time.Duration) (newTurn bool) {
	state, retrying := w.traffic.look()
	if w.typeNext == nil && !retrying {
		return false
	}
	seen := inspect(w.group.Pid(), w.inputName)
	if !seen.working {
		w.traffic.slept(elapsed)
	}
	now := sight{activity: seen, modelState: state, output: w.stdout.Bytes(), elapsed: elapsed, left: left}
	if w.typeNext == nil || !w.typist.ready(now) {
		return false
	}
	newTurn = w.typeNext(state.midTurn)
	if newTurn {
		w.traffic.beginTurn()
	}
	return newTurn
}

// signal sends a terminal's signals to the whole group, as a terminal does, and any other to the program alone.
func (p *program) signal(name string) {
	signal := unix.SignalNum("SIG" + name)
	target := p.group.Pid()
	if signal == unix.SIGINT || signal == unix.SIGQUIT || signal == unix.SIGHUP {
		target = -target
	}
	_ = unix.Kill(target, signal) // The program may just have ended.
	p.signals = append(p.signals, signal)
}

// status returns the exit code, or the signal that ended the process. It is a crash unless the script sent that.
func (p *program) status() (status wire.Value, crash string) {
	state := p.group.State()
	wait, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !wait.Signaled() {
		return wire.IntOf(state.ExitCode()), ""
	}
	text := "signal: " + wait.Signal().String()
	if slices.Contains(p.signals, wait.Signal()) {
		return text, ""
	}
	return text, text
}
