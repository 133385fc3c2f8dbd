package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	defaultShellTimeout = 120
	timedOutCode        = 124
)

var (
	shellPort   = host.Port[*host.Shell]{Name: "shell", Wire: host.NewShell}
	commandWord = regexp.MustCompile(`[A-Za-z0-9_]+`)
)

// commandSpec is a command to run. Only line is required.
type commandSpec struct {
	line    string
	timeout int      // seconds
	secrets []string // given to it beside those that line names
	// tap sees redacted output as it comes, from one goroutine for each stream.
	tap func(stream, piece string)
}

// finished has stdout and stderr as the record has them. envelope is the result for the model.
type finished struct {
	code                     int
	timedOut                 bool
	stdout, stderr, envelope string
	started                  time.Time // by the clock, once it was approved
}

// runCommand is the one way for a tool to run a command: approve, run, redact, capture, cut.
func runCommand(ctx context.Context, call *agent.Call, spec commandSpec) (finished, error) {
	env, err := approveCommand(ctx, call, spec)
	if err != nil {
		return finished{}, err
	}
	return runLive(ctx, call, spec, env, "")
}

// approveCommand gives the secrets that the command may have. Nobody is asked about one that could not run.
func approveCommand(ctx context.Context, call *agent.Call, spec commandSpec) (map[string]string, error) {
	if strings.Contains(spec.line, "\x00") {
		return nil, errors.New("a command cannot hold a NUL character")
	}
	if _, err := shellPort.Of(call.Host); err != nil {
		return nil, err
	}
	env, err := secretsFor(call, spec)
	if err != nil {
		return nil, err
	}
	action := "running " + py.Repr(call.Agent.Store.Redact(spec.line))
	if len(env) > 0 {
		action += " with the secrets " + strings.Join(slices.Sorted(maps.Keys(env)), ", ")
	}
	return env, call.Host.Approval.Require(ctx, action)
}

// runLive runs a command with no further approval while the user watches. typed is its input, and is hidden.
func runLive(ctx context.Context, call *agent.Call, spec commandSpec, env map[string]string, typed string) (finished, error) {
	showOut, showErr, endShow := watchCommand(call)
	defer endShow()
	tapped := func(stream string, show func(string)) (*capture, error) {
		return newCapture(call, func(piece string) {
			if spec.tap != nil {
				spec.tap(stream, piece)
			}
			show(piece)
		}, typed)
	}
	stdout, outErr := tapped("stdout", showOut)
	stderr, errErr := tapped("stderr", showErr)
	port, err := shellPort.Of(call.Host)
	if err := cmp.Or(outErr, errErr, err); err != nil {
		return finished{}, err
	}
	started, timeout := call.Host.Clock.Now(), cmp.Or(spec.timeout, defaultShellTimeout)
	code, err := port.Typing(typed).Run(ctx, spec.line, env, time.Duration(timeout)*time.Second, stdout, stderr)
	done := finished{code: code, started: started, timedOut: errors.Is(err, host.ErrTimedOut)}
	if done.timedOut {
		done.code = timedOutCode
	} else if err != nil {
		return finished{}, err
	}
	err = done.collect(call, stdout, stderr)
	if done.timedOut {
		done.addNote("[killed after %d s]", timeout)
	}
	return done, err
}

func (f *finished) collect(call *agent.Call, stdout, stderr *capture) error {
	var dropped [2]int
	f.stdout, dropped[0] = stdout.finish()
	f.stderr, dropped[1] = stderr.finish()
	cutOut, cutErr, err := recordAndCut(call, f.started, f.code, f.stdout, f.stderr)
	f.envelope = text.Envelope(f.code, cutOut, cutErr)
	for i, stream := range []string{"stdout", "stderr"} {
		if dropped[i] > 0 {
			f.addNote("[%s met the cap: %d bytes of its middle are not kept]", stream, dropped[i])
		}
	}
	return err
}

func (f *finished) addNote(format string, args ...any) {
	f.envelope = text.EndLine(f.envelope) + fmt.Sprintf(format, args...)
}

func secretsFor(call *agent.Call, spec commandSpec) (map[string]string, error) {
	live, err := call.Agent.Store.LiveSecrets()
	if err != nil {
		return nil, err
	}
	env, wanted := map[string]string{}, append(commandWord.FindAllString(spec.line, -1), spec.secrets...)
	for _, secret := range live {
		if slices.Contains(wanted, secret.Name) {
			env[secret.Name] = secret.Value
		}
	}
	for _, name := range spec.secrets {
		if env[name] == "" {
			return nil, fmt.Errorf("no secret is named %s", py.Repr(name))
		}
	}
	return env, nil
}
