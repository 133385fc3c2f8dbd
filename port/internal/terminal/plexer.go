// Package terminal drives programs beside the agent: tmux, a text user interface, and the sandbox.
package terminal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/py"
)

const (
	maxSessions = 8
	tmuxSeconds = 30

	// keeper makes the socket's folder, and clears up when its input ends, which it does however the agent dies.
	keeper = `PATH=$PATH:/usr/bin:/bin
folder=$(mktemp -d "${TMUX_TMPDIR:-/tmp}/tai-XXXXXX") || exit
echo "$folder/tmux"
read -r _
"$0" -S "$folder/tmux" kill-server
rm -r "$folder"
`
	// holder keeps the screen after the command ends. The code goes in the title, so it arrives after all the output.
	holder = `trap : INT QUIT TERM
/bin/sh -c "$0"
code=$?
trap '' INT QUIT TERM
printf '\033]2;tai-exit-%d\033\\' $code
exec sleep 2000000000
`
)

var (
	errNoTmux  = errors.New("no session: tmux is not available")
	exitTitle  = regexp.MustCompile(`^tai-exit-([0-9]{1,3})$`)
	plexerPort = host.Port[*Plexer]{Name: "plexer", Wire: newPlexer}
)

// Screen is what a session shows, with its scrollback. Code counts only once the command has ended.
type Screen struct {
	Text  string
	Ended bool
	Code  int
}

// Plexer holds terminals on a tmux server that belongs to this process and ends with it.
type Plexer struct {
	program, socket, workspace string
	env                        []string
	keeper                     *exec.Cmd
	leash                      io.Closer

	mu       sync.Mutex
	commands map[string]string
}

// PlexerOf gives the host's plexer. An unwired port is the same as no tmux.
func PlexerOf(h *host.Host) (*Plexer, error) {
	plexer, err := plexerPort.Of(h)
	if _, unwired := errors.AsType[host.PortNotWired](err); unwired {
		return nil, errNoTmux
	}
	return plexer, err
}

func newPlexer(h *host.Host) (*Plexer, error) {
	program, err := exec.LookPath("tmux")
	if err != nil {
		return nil, errNoTmux
	}
	p := &Plexer{program: program, workspace: h.Workspace, commands: map[string]string{}}
	for name, value := range h.Env {
		if name != "OPENAI_API_KEY" && name != "TMUX" {
			p.env = append(p.env, name+"="+value)
		}
	}
	p.keeper = exec.Command("/bin/sh", "-c", keeper, program)
	p.keeper.Env, p.keeper.SysProcAttr = p.env, &syscall.SysProcAttr{Setsid: true}
	leash, inErr := p.keeper.StdinPipe()
	output, outErr := p.keeper.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.keeper.Start(); err != nil {
		return nil, ospath.Error(err, "/bin/sh")
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	p.leash, p.socket = leash, strings.TrimSuffix(line, "\n")
	if err != nil {
		p.Close()
		return nil, errors.New("no session: a folder for tmux's socket cannot be made; check TMUX_TMPDIR")
	}
	return p, nil
}

// Close ends the server. It waits for a session that is being opened, whose server would otherwise start after the end.
func (p *Plexer) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.leash.Close()
	_ = p.keeper.Wait() // it fails only if a command has removed the folder already
	return err
}

// Sessions gives the command of each session.
func (p *Plexer) Sessions() map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.commands)
}

// Require fails unless the session is open.
func (p *Plexer) Require(name string) error {
	if _, open := p.Sessions()[name]; !open {
		return fmt.Errorf("no session named %s", py.Repr(name))
	}
	return nil
}

// Open starts a command in a new session.
func (p *Plexer) Open(ctx context.Context, name, command string) error {
	escaped := command
	// tmux takes a semicolon at the end of an argument for the end of its own command.
	if start, found := strings.CutSuffix(command, ";"); found {
		escaped = start + `\;`
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, open := p.commands[name]; open {
		return fmt.Errorf("a session named %s is open; close it first", py.Repr(name))
	}
	if len(p.commands) == maxSessions {
		return fmt.Errorf("%d sessions are open; close one first", maxSessions)
	}
	_, err := p.tmux(ctx, "", "set", "-s", "exit-empty", "off", ";", "set", "-g", "history-limit", "10000", ";",
		"new-session", "-d", "-s", name, "-x", "200", "-y", "50", "/bin/sh", "-c", holder, escaped)
	if err == nil {
		p.commands[name] = command
	}
	return err
}

// Send types the text as it is, and then presses the key. Either may be empty.
func (p *Plexer) Send(ctx context.Context, name, text, key string) (err error) {
	if text != "" {
		_, err = p.tmux(ctx, text, "load-buffer", "-b", name, "-", ";", "paste-buffer", "-d", "-b", name, "-t", pane(name))
	}
	if key != "" && err == nil {
		_, err = p.tmux(ctx, "", "send-keys", "-t", pane(name), key)
	}
	return err
}

// Capture reads a session's screen.
func (p *Plexer) Capture(ctx context.Context, name string) (Screen, error) {
	output, err := p.tmux(ctx, "", "display-message", "-p", "-t", pane(name), "#{pane_title}", ";",
		"capture-pane", "-p", "-J", "-S", "-", "-t", pane(name))
	title, text, _ := strings.Cut(output, "\n")
	if ended := exitTitle.FindStringSubmatch(title); ended != nil {
		code, err := strconv.Atoi(ended[1])
		return Screen{text, true, code}, err
	}
	return Screen{Text: text}, err
}

// Kill ends a session, and forgets it even if tmux has lost it.
func (p *Plexer) Kill(ctx context.Context, name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.commands, name)
	_, err := p.tmux(ctx, "", "kill-session", "-t", "="+name)
	return err
}

func pane(name string) string { return "=" + name + ":" }

func (p *Plexer) tmux(ctx context.Context, typed string, words ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, tmuxSeconds*time.Second,
		fmt.Errorf("tmux did not answer in %d s", tmuxSeconds))
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.program, slices.Concat([]string{"-u", "-f", "/dev/null", "-S", p.socket}, words)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.workspace, p.env, &syscall.SysProcAttr{Setsid: true}
	cmd.Stdin, cmd.Stderr = strings.NewReader(typed), &stderr
	cmd.WaitDelay = tmuxSeconds * time.Second // a stuck server holds the client's streams
	output, err := cmd.Output()
	switch {
	case err == nil:
		return py.DecodeReplace(output), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case cmd.ProcessState == nil:
		return "", ospath.Error(err, p.program)
	}
	return "", fmt.Errorf("tmux failed: %s", py.Strip(py.DecodeReplace(stderr.Bytes())))
}
