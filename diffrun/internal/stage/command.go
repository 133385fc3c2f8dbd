package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
	"taidiff/diffrun/internal/process"
)

// A commandRun is one conversation with a command side.
type commandRun struct {
	stage   *Stage
	command *Command
	script  *cases.Script
	env     map[string]string
	limit   time.Duration
	traffic *traffic
	input   input
}

// runCommand runs the command once for each turn, or once for a session. The outcome has the channels of a command.
func (s *Stage) runCommand(
	ctx context.Context, command *Command, script *cases.Script, env map[string]string, served *model.Session,
) (outcome, error) {
	if len(command.Argv) == 0 {
		return outcome{}, errors.New("the command is empty")
	}
	prompts, err := promptsOf(script)
	if err != nil {
		return outcome{}, err
	}
	s.cacheBytecode(command, env)
	limit := cmp.Or(command.Timeout, s.config.Timeout)
	run := commandRun{stage: s, command: command, script: script, env: env, limit: limit, traffic: newTraffic(limit)}
	run.input = input{terminal: command.TTY, answers: script.Answers}
	served.Watch(run.traffic.watch)
	processes := slices.Collect(slices.Chunk(prompts, 1))
	if command.Session {
		processes = [][]string{prompts}
	}
	out, err := run.all(ctx, processes)
	if err == nil {
		run.traffic.addWaits(&out)
	}
	return out, err
}

// all starts one process after another, each with its own prompts.
func (r *commandRun) all(ctx context.Context, processes [][]string) (outcome, error) {
	var out outcome
	var written [][]byte
	var stderr []byte
	exit := wire.Array{}
	for i, prompts := range processes {
		w, err := r.start(prompts)
		if err != nil {
			if i == 0 || errors.Is(err, ErrUnsupported) {
				return outcome{}, err
			}
			// The command did start before, so an earlier turn broke it or its workspace.
			out.failure = fmt.Errorf("turn %d: %w", i+1, err)
			break
		}
		out.failure = w.wait(ctx)
		stderr = process.LastBytes(append(stderr, w.stderr.Bytes()...), maxStderrBytes)
		stdout := w.stdout.Bytes()
		if out.failure != nil {
			// Chance decides where the output was cut off, so only its start is kept.
			written = append(written, stdout[:min(len(stdout), maxCutOffBytes)])
			break
		}
		written = append(written, stdout)
		status, crash := w.status()
		exit = append(exit, status)
		out.crash = cmp.Or(crash, out.crash)
	}
	if r.command.JoinTurns {
		written = [][]byte{slices.Concat(written...)}
		exit = exit[max(0, len(exit)-1):]
	}
	stdout := wire.Array{}
	for _, text := range written {
		stdout = append(stdout, wire.Text(text))
	}
	out.channels = channelValues{cases.Stdout: stdout, cases.Exit: exit}
	out.stderr = wire.Text(stderr)
	return out, nil
}

// promptsOf returns a script's turns, which must all be prompts.
func promptsOf(script *cases.Script) ([]string, error) {
	var prompts []string
	for i, turn := range script.Turns {
		prompt, ok := turn.(string)
		if !ok {
			return nil, fmt.Errorf("%w: turn %d is a step, which only a worker can take", ErrUnsupported, i+1)
		}
		prompts = append(prompts, prompt)
	}
	return prompts, nil
}

// start starts one process of the command.
func (r *commandRun) start(prompts []string) (*watcher, error) {
	vars := maps.Clone(r.stage.vars)
	var turns []string
	for _, prompt := range prompts {
		vars["prompt"] = prompt
		turns = append(turns, cases.Expand(r.command.Stdin, vars))
	}
	cmd, err := r.expandCommand(vars)
	if err := cmp.Or(err, r.input.setTurns(turns)); err != nil {
		return nil, err
	}
	start := startOnPipes
	if r.command.TTY {
		start = startOnTerminal
	}
	r.traffic.beginTurn()
	p, err := start(cmd)
	if errors.Is(err, syscall.E2BIG) {
		return nil, fmt.Errorf("%w: the prompt is too long for an argument or variable; give it on stdin", ErrUnsupported)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	w := &watcher{program: p, traffic: r.traffic, limit: r.limit, typist: typist{session: r.command.Session}}
	if r.command.TTY || r.command.Session {
		w.typeNext = func(midTurn bool) bool { return r.input.typeNext(p.input, midTurn) }
		return w, nil
	}
	// Each process gets all the answers, since nothing shows how many an earlier one used.
	if r.command.Stdin == "" && len(r.script.Answers) > 0 {
		turns[0] = strings.Join(r.script.Answers, "\n") + "\n"
	}
	p.input.send(turns[0])
	p.input.sendEnd()
	return w, nil
}

// expandCommand fills in the command's templates, and finds its program.
func (r *commandRun) expandCommand(vars map[string]string) (*exec.Cmd, error) {
	cmd := &exec.Cmd{Dir: vars["workspace"]}
	for _, arg := range r.command.Argv {
		cmd.Args = append(cmd.Args, cases.Expand(arg, vars))
	}
	env := r.expandEnv(vars)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	hasNUL := func(s string) bool { return strings.Contains(s, "\x00") }
	if slices.ContainsFunc(slices.Concat(cmd.Args, cmd.Env), hasNUL) {
		return nil, fmt.Errorf("%w: an argument or variable cannot hold a NUL; give the prompt on stdin", ErrUnsupported)
	}
	cmd.Path = cmd.Args[0]
	if !strings.Contains(cmd.Path, "/") {
		found, err := lookPath(cmd.Path, env["PATH"])
		if err != nil {
			return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
		}
		cmd.Path = found
	}
	return cmd, nil
}

// expandEnv lays the command's variables over the stage's, and the script's over both.
func (r *commandRun) expandEnv(vars map[string]string) map[string]string {
	env := maps.Clone(r.env)
	if _, set := env["TERM"]; !set && r.command.TTY {
		env["TERM"] = "xterm"
	}
	for name, value := range r.command.Env {
		env[name] = cases.Expand(value, vars)
	}
	maps.Copy(env, r.script.Env)
	return env
}
