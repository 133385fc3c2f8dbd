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

// runCommand runs each turn, and returns the stdout and exit channels. The side's own failure goes in seen.
func (s *Stage) runCommand(ctx context.Context, command *Command, script *cases.Script, env map[string]string, seen *Observation) (map[string]wire.Value, error) {
	run := commandRun{stage: s, command: command, script: script, env: env, answers: script.Answers}
	prompts, err := run.prompts()
	if err != nil {
		return nil, err
	}
	stdout, exit := wire.Array{}, wire.Array{}
	var stderr []byte
	for i, prompt := range prompts {
		p, err := run.start(prompt)
		if err != nil && i > 0 && !errors.Is(err, ErrUnsupported) { // An earlier turn broke it, or its workspace.
			seen.Err = fmt.Errorf("turn %d: %w", i+1, err)
			break
		}
		if err != nil {
			return nil, err
		}
		seen.Err = p.wait(ctx, cmp.Or(command.Timeout, s.config.Timeout))
		stderr = process.LastBytes(append(stderr, p.stderr.Bytes()...), maxStderrBytes)
		written := p.stdout.Bytes()
		if seen.Err != nil { // Where it was cut off is chance, and its start is enough to show.
			stdout = append(stdout, wire.Text(written[:min(len(written), maxStderrBytes)]))
			break
		}
		stdout, exit = append(stdout, wire.Text(written)), append(exit, p.status())
	}
	seen.Stderr = wire.Text(stderr)
	return map[string]wire.Value{"stdout": stdout, "exit": exit}, nil
}

func (r *commandRun) prompts() ([]string, error) {
	if len(r.command.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	var prompts []string
	for i, turn := range r.script.Turns {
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
	env := maps.Clone(r.env)
	if _, set := env["TERM"]; r.command.TTY && !set {
		env["TERM"] = "xterm"
	}
	for name, value := range r.command.Env {
		env[name] = cases.Expand(value, vars)
	}
	maps.Copy(env, r.script.Env)

	cmd := &exec.Cmd{Dir: r.stage.vars["workspace"]}
	for _, arg := range r.command.Argv {
		cmd.Args = append(cmd.Args, cases.Expand(arg, vars))
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	if slices.ContainsFunc(slices.Concat(cmd.Args, cmd.Env), func(s string) bool { return strings.Contains(s, "\x00") }) {
		return nil, fmt.Errorf("%w: an argument or variable cannot hold a NUL; give the prompt on stdin", ErrUnsupported)
	}
	var err error
	if cmd.Path = cmd.Args[0]; !strings.Contains(cmd.Path, "/") {
		if cmd.Path, err = lookPath(cmd.Path, env["PATH"]); err != nil {
			return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
		}
	}

	p, err := r.startWithInput(cmd, cases.Expand(r.command.Stdin, vars))
	if err == nil {
		return p, nil
	}
	if errors.Is(err, syscall.E2BIG) {
		return nil, fmt.Errorf("%w: the prompt is too long for an argument or variable; give it on stdin", ErrUnsupported)
	}
	return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
}

// startWithInput starts cmd. On pipes each turn gets all the answers, since nothing shows how many an
// earlier turn used. On a terminal each is typed once, after the lines of the template.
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
	if slices.ContainsFunc(slices.Concat(lines, r.answers), func(line string) bool { return len(line) > maxTypedBytes }) {
		return nil, fmt.Errorf("%w: a terminal takes lines of at most %d bytes", ErrUnsupported, maxTypedBytes)
	}
	return startOnTerminal(cmd, func() (line string, ok bool) {
		for _, queue := range []*[]string{&lines, &r.answers} {
			if len(*queue) > 0 {
				line, *queue = (*queue)[0], (*queue)[1:]
				return line, true
			}
		}
		return "", false
	})
}
