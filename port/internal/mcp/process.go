package mcp

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	grace       = time.Second
	stderrBytes = 2000

	shellProgram = "/bin/sh"
	// leaderScript leads the server's process group, and kills it when its input closes. That happens even if the
	// agent itself is killed.
	leaderScript = "read _; kill -s KILL 0"
	// launchScript finds the program on the server's own PATH, and says so if it cannot.
	launchScript = `exec "$@"`
)

// process is a server's process, which cannot outlive this one. Whoever reads stdout closes it.
type process struct {
	server        *exec.Cmd
	stdin, stdout *os.File
	reaped        chan struct{}
	stderrRead    chan struct{}

	mu   sync.Mutex
	tail []byte
	sent chan struct{} // closed when all that was queued for stdin is done
}

func startProcess(argv, env []string, folder string, redactor func() text.Redactor) (*process, error) {
	leader := exec.Command(shellProgram, "-c", leaderScript)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leaderInput, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, ospath.Error(err, shellProgram)
	}
	killGroup := func() {
		leaderInput.Close()
		_ = leader.Wait() // it dies by its own signal
	}

	// The pipes of package exec are closed by Wait, which would lose a dying server's last reply.
	serverIn, stdin, errIn := os.Pipe()
	stdout, serverOut, errOut := os.Pipe()
	stderr, serverErr, errErr := os.Pipe()
	defer closeAll(serverIn, serverOut, serverErr)
	server := exec.Command(shellProgram, append([]string{"-c", launchScript, "sh"}, argv...)...)
	server.Dir = folder
	server.Env = env
	server.Stdin, server.Stdout, server.Stderr = serverIn, serverOut, serverErr
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err = errors.Join(errIn, errOut, errErr); err == nil {
		err = server.Start()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		killGroup()
		return nil, ospath.Error(err, shellProgram)
	}

	p := &process{
		server: server, stdin: stdin, stdout: stdout,
		reaped: make(chan struct{}), stderrRead: make(chan struct{}),
	}
	go p.readStderr(stderr, redactor)
	go func() {
		_ = server.Wait() // stop reads the status
		killGroup()
		close(p.reaped)
	}()
	return p, nil
}

// send never waits, and never fails: a server that does not read is found out by its silence.
func (p *process) send(line []byte) {
	p.queue(func() { _, _ = p.stdin.Write(line) })
}

// queue does work in the background, after all that was queued before it.
func (p *process) queue(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.sent
	done := make(chan struct{})
	p.sent = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		work()
	}()
}

func (p *process) signal(signal os.Signal) {
	_ = p.server.Process.Signal(signal) // it may have ended
}

// stop closes the input, then terminates, then kills. It gives the exit code and the end of stderr.
func (p *process) stop() (code int, stderr string) {
	p.queue(func() { p.stdin.Close() })
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		await(p.reaped)
		p.signal(signal)
	}
	<-p.reaped
	await(p.stderrRead) // a process that left the group could hold stderr for ever
	code = p.server.ProcessState.ExitCode()
	if status := p.server.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return code, py.Strip(py.DecodeReplace(p.tail))
}

func (p *process) readStderr(stderr *os.File, redactor func() text.Redactor) {
	defer close(p.stderrRead)
	defer stderr.Close()
	writer := text.NewRedactingWriter(redactor, func(piece string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.tail = append(p.tail, piece...)
		p.tail = p.tail[max(0, len(p.tail)-stderrBytes):]
	})
	_, _ = io.Copy(writer, stderr) // a failure is as good as its end
	writer.Finish()
}

func await(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
