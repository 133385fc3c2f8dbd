// Package capture runs an agent once through a recording proxy, and turns what it saw into a script.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"taidiff/cases"
	"taidiff/diffrun/internal/credential"
	"taidiff/diffrun/internal/model"
)

const (
	// maxStdinBytes is how much of the agent's input is searched for its prompts.
	maxStdinBytes = 4 << 20
	// exitWait is how long an agent has to end by itself, once diffrun is told to stop.
	exitWait = 5 * time.Second
)

// Options says what to capture.
type Options struct {
	// Upstream is the base URL that the agent would otherwise use.
	Upstream string
	// To is the script to write. It must not exist.
	To   string
	Argv []string
	// Dir is the agent's working folder, whose files the script starts with.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Result tells what was written.
type Result struct {
	Turns, Replies, Files int
	// Notes say what the script leaves out, or holds in another form.
	Notes []string
}

// Run runs the agent with the user's own environment, and writes the script.
func Run(ctx context.Context, o Options) (Result, error) {
	upstream, err := url.Parse(o.Upstream)
	if err != nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https" {
		return Result{}, errors.New("--upstream needs the base URL of the model's server, beginning with http:// or https://")
	}
	if err := checkTarget(o.To); err != nil {
		return Result{}, err
	}
	start, err := readFiles(o.Dir)
	if err != nil {
		return Result{}, fmt.Errorf("read the starting files: %w", err)
	}
	proxy, err := startProxy(upstream)
	if err != nil {
		return Result{}, err
	}
	stdin, agentErr := runAgent(ctx, o, proxy.url)
	traffic := proxy.stop()
	if _, ended := errors.AsType[*exec.ExitError](agentErr); agentErr != nil && !ended && len(traffic.exchanges) == 0 {
		return Result{}, fmt.Errorf("cannot run %s: %w", o.Argv[0], agentErr)
	}
	if err := traffic.check(); err != nil {
		return Result{}, err
	}

	b := newBuilder(append(traffic.secrets, environmentSecrets()...), places(o.Dir, proxy.url))
	b.addExchanges(traffic.exchanges)
	b.addTurns(traffic.exchanges, o.Argv[1:], stdin)
	b.addFiles(start)
	if agentErr != nil {
		b.note("the agent ended with: %v", agentErr)
	}
	if err := b.write(o.To); err != nil {
		return Result{}, err
	}
	s := &b.script
	return Result{Turns: len(s.Turns), Replies: len(s.Replies), Files: len(s.Entries()), Notes: b.notes}, nil
}

// checkTarget finds out before the agent runs whether its script could be written.
func checkTarget(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--to: %s exists or cannot be reached; remove it, or choose another name", path)
	}
	if err := cases.WriteFile(path, nil); err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	return os.Remove(path)
}

// runAgent returns what the agent was given on its standard input, unless that is a terminal.
func runAgent(ctx context.Context, o Options, proxyURL string) (stdin string, err error) {
	var argv []string
	for _, arg := range o.Argv {
		argv = append(argv, cases.Expand(arg, map[string]string{"url": proxyURL}))
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = o.Dir
	cmd.Stdout = o.Stdout
	cmd.Stderr = o.Stderr
	cmd.WaitDelay = exitWait
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Env = os.Environ()
	for name, value := range model.Environment(proxyURL) {
		if _, key := credential.Split(name, value); key == "" { // The user's own keys stay.
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if file, ok := o.Stdin.(*os.File); o.Stdin == nil || ok && term.IsTerminal(int(file.Fd())) {
		cmd.Stdin = o.Stdin
		return "", cmd.Run()
	}
	// os/exec would wait for the end of the input, which need never come.
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	var given inputLog
	go func() {
		_, _ = io.Copy(pipe, io.TeeReader(o.Stdin, &given)) // The agent need not read it all.
		pipe.Close()
	}()
	err = cmd.Run()
	return given.String(), err
}

// inputLog keeps the start of what is written to it.
type inputLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *inputLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(data[:min(len(data), maxStdinBytes-l.text.Len())])
	return len(data), nil
}

func (l *inputLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func environmentSecrets() []string {
	var secrets []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		_, secret := credential.Split(name, value)
		secrets = append(secrets, secret)
	}
	return secrets
}

// places returns the placeholder of each path and URL that is another one in a replay.
func places(dir, proxyURL string) map[string]string {
	found := map[string]string{proxyURL: "{url}"}
	home, _ := os.UserHomeDir() // Without a home, no path can be in it.
	for _, place := range [][2]string{{home, "{home}"}, {dir, "{workspace}"}} {
		if resolved, err := filepath.EvalSymlinks(place[0]); err == nil && len(resolved) > 1 {
			found[filepath.Clean(place[0])] = place[1]
			found[resolved] = place[1]
		}
	}
	return found
}
