package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/terminal"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	defaultScreenLines = 100
	untilSeconds       = 30
	screenPollInterval = 20 * time.Millisecond
)

var terminalNameForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

// terminalCall is a call about one session.
type terminalCall struct {
	*agent.Call
	args   agent.Args
	plexer *terminal.Plexer
	name   string
}

// inTerminal makes a handler that needs an open session.
func inTerminal(handle func(terminalCall, context.Context) (string, error)) agent.Handler {
	return func(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
		plexer, err := terminal.PlexerOf(call.Host)
		if err != nil {
			return "", err
		}
		if err := plexer.Require(args.Str("name")); err != nil {
			return "", err
		}
		return handle(terminalCall{call, args, plexer, args.Str("name")}, ctx)
	}
}

func plexerOpen(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, command := args.Str("name"), cmp.Or(args.Str("command"), "/bin/sh")
	plexer, err := terminal.PlexerOf(call.Host)
	if err != nil {
		return "", err
	}
	if !terminalNameForm.MatchString(name) {
		return "", errors.New("a session's name is up to 32 ASCII letters, digits, _ and -, and begins with neither sign")
	}
	if strings.Contains(command, "\x00") {
		return "", errors.New("a command cannot hold a NUL character")
	}
	action := fmt.Sprintf("running %s in the terminal %s", py.Repr(call.Agent.Store.Redact(command)), name)
	if err := call.Host.Approval.Require(ctx, action); err != nil {
		return "", err
	}
	if err := plexer.Open(ctx, name, command); err != nil {
		return "", err
	}
	return terminalCall{call, args, plexer, name}.watch(ctx, 0, 1)
}

func plexerList(ctx context.Context, call *agent.Call, _ agent.Args) (string, error) {
	plexer, err := terminal.PlexerOf(call.Host)
	if err != nil {
		return "", err
	}
	var lines []string
	commands := plexer.Sessions()
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		screen, err := plexer.Capture(ctx, name)
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		state := screenState(screen)
		if err != nil { // a session that tmux has lost must not hide the others
			state = err.Error()
		}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", name, state, py.Repr(call.Agent.Store.Redact(commands[name]))))
	}
	return cmp.Or(strings.Join(lines, "\n"), "no session"), nil
}

func (c terminalCall) send(ctx context.Context) (string, error) {
	typed, key := c.args.Str("text"), cmp.Or(c.args.Str("key"), "Enter")
	action := fmt.Sprintf("typing %s and key %s in the terminal %s", py.Repr(c.Agent.Store.Redact(typed)), key, c.name)
	if err := c.Host.Approval.Require(ctx, action); err != nil {
		return "", err
	}
	before, err := c.capture(ctx)
	if err != nil {
		return "", err
	}
	if before.Ended {
		return "", fmt.Errorf("session %s has %s", c.name, screenState(before))
	}
	if key == "none" {
		key = ""
	}
	if err := c.plexer.Send(ctx, c.name, typed, key); err != nil {
		return "", err
	}
	return c.watch(ctx, strings.Count(before.Text, c.args.Str("until")), 1)
}

func (c terminalCall) history(ctx context.Context) (string, error) { return c.watch(ctx, 0, 0) }

func (c terminalCall) close(ctx context.Context) (string, error) {
	return "closed " + c.name, c.plexer.Kill(ctx, c.name)
}

func (c terminalCall) export(ctx context.Context) (string, error) {
	path := c.args.Str("path")
	log, err := fileTarget(c.Call, path)
	if err != nil {
		return "", err
	}
	action := fmt.Sprintf("writing the history of the terminal %s to %s", c.name, log.label)
	if err := log.approve(ctx, c.Call, action); err != nil {
		return "", err
	}
	screen, err := c.capture(ctx)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(log.full); err == nil {
		return "", ospath.Error(syscall.EEXIST, log.full)
	}
	history := text.CleanTerminalHistory(screen.Text) + "\n"
	return fmt.Sprintf("wrote %d bytes to %s", len(history), path), log.write([]byte(history))
}

// capture redacts first, so that neither a cut nor a search for a piece can give a secret away.
func (c terminalCall) capture(ctx context.Context) (terminal.Screen, error) {
	screen, err := c.plexer.Capture(ctx, c.name)
	screen.Text = c.Agent.Store.Redact(screen.Text)
	return screen, err
}

func screenState(screen terminal.Screen) string {
	if screen.Ended {
		return fmt.Sprintf("ended with code %d", screen.Code)
	}
	return "running"
}

// watch gives the history once the command ends, the awaited text shows more than seen times, or time is up.
func (c terminalCall) watch(ctx context.Context, seen, wait int) (string, error) {
	until := c.args.Str("until")
	if until != "" {
		wait = untilSeconds
	}
	deadline := time.Now().Add(time.Duration(c.args.Int("wait", wait)) * time.Second)
	for {
		screen, err := c.capture(ctx)
		if err != nil {
			return "", err
		}
		if until != "" && strings.Count(screen.Text, until) > seen {
			// Whether a command has ended just after it showed the text is a matter of chance, so that is left unsaid.
			return c.report(screen, "saw "+py.Repr(until))
		}
		if screen.Ended || !time.Now().Before(deadline) {
			if until != "" {
				return c.report(screen, screenState(screen)+", and did not show "+py.Repr(until))
			}
			return c.report(screen, screenState(screen))
		}
		if err := (host.SystemClock{}).Sleep(ctx, screenPollInterval); err != nil {
			return "", err
		}
	}
}

func (c terminalCall) report(screen terminal.Screen, state string) (string, error) {
	lines := strings.Split(text.CleanTerminalHistory(screen.Text), "\n")
	if limit := max(c.args.Int("lines", defaultScreenLines), 1); len(lines) > limit {
		state += fmt.Sprintf("; the last %d of %d lines", limit, len(lines))
		lines = lines[len(lines)-limit:]
	}
	return spillResult(c.Call, fmt.Sprintf("[%s: %s]\n%s", c.name, state, strings.Join(lines, "\n")))
}
