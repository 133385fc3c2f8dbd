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

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/process"
)

// A commandRun is one conversation with a command side.
type commandRun struct {
	stage   *Stage
	command *Command
	script  *cases.Script
	env     map[string]string
	answers []string // those not yet typed at a terminal
}

// runCommand runs the command once for each turn. The outcome has the stdout and exit channels.
func (s *Stage) runCommand(
	ctx context.Context, command *Command, script *cases.Script, env map[string]string,
) (outcome, error) {
	if len(command.Argv) == 0 {
		return outcome{}, errors.New("the command is empty")
	}
	prompts, err := promptsOf(script)
	if err != nil {
		return outcome{}, err
	}
	run := commandRun{stage: s, command: command, script: script, env: env, answers: script.Answers}
	stdout := wire.Array{}
	exit := wire.Array{}
	var stderr []byte
	var failure error
	for i, prompt := range prompts {
		p, err := run.start(prompt)
		if err != nil {
			if i == 0 || errors.Is(err, ErrUnsupported) {
				return outcome{}, err
			}
			// The command did start before, so an earlier turn broke it or its workspace.
			failure = fmt.Errorf("turn %d: %w", i+1, err)
			break
		}
		failure = p.wait(ctx, cmp.Or(command.Timeout, s.config.Timeout))
		stderr = process.LastBytes(append(stderr, p.stderr.Bytes()...), maxStderrBytes)
		written := p.stdout.Bytes()
		if failure != nil {
			// Chance decides where the output was cut off, so only its start is kept.
			stdout = append(stdout, wire.Text(written[:min(len(written), maxCutOffBytes)]))
			break
		}
		stdout = append(stdout, wire.Text(written))
		exit = append(exit, p.status())
	}
	channels := channelValues{cases.Stdout: stdout, cases.Exit: exit}
	return outcome{channels: channels, stderr: wire.Text(stderr), failure: failure}, nil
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

// start starts the command for one turn.
func (r *commandRun) start(prompt string) (*turnProcess, error) {
	vars := maps.Clone(r.stage.vars)
	vars["prompt"] = prompt
	cmd, err := r.expandCommand(vars)
	if err != nil {
		return nil, err
	}
	p, err := r.startWithInput(cmd, cases.Expand(r.command.Stdin, vars))
	if errors.Is(err, syscall.E2BIG) {
		return nil, fmt.Errorf("%w: the prompt is too long for an argument or variable; give it on stdin", ErrUnsupported)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	return p, nil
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

// startWithInput starts cmd. On pipes each turn gets all the answers, since nothing shows how many an earlier turn
// used. On a terminal each answer is typed once, after the lines of input.
func (r *commandRun) startWithInput(cmd *exec.Cmd, input string) (*turnProcess, error) {
	if !r.command.TTY {
		if r.command.Stdin == "" && len(r.answers) > 0 {
			input = strings.Join(r.answers, "\n") + "\n"
		}
		return startOnPipes(cmd, input)
	}
	var lines []string
	for line := range strings.Lines(input) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	tooLong := func(line string) bool { return len(line) > maxTypedBytes }
	if slices.ContainsFunc(slices.Concat(lines, r.answers), tooLong) {
		return nil, fmt.Errorf("%w: a terminal takes lines of at most %d bytes", ErrUnsupported, maxTypedBytes)
	}
	return startOnTerminal(cmd, func() (string, bool) {
		if len(lines) > 0 {
			return takeFirst(&lines)
		}
		return takeFirst(&r.answers)
	})
}

// takeFirst removes the first line of a queue. It returns false if the queue is empty.
func takeFirst(queue *[]string) (string, bool) {
	if len(*queue) == 0 {
		return "", false
	}
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first, true
}
