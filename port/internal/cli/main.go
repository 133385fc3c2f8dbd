// Package cli is the tai command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"taidiff"
	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// flagWord tells flags from the words of a prompt, such as "-5" or "- an item".
var flagWord = regexp.MustCompile(`^--?[A-Za-z][!-~]*$`)

// commands make the sub-commands. The host knows of --yes by the time that one runs.
var commands = []func(h *host.Host) *cobra.Command{modelsCommand, ragCommand, schedulerCommand, toolCommand}

// exitError ends the program with a code of its own, and with a message unless that is empty.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// Main runs the command line and gives the exit code.
func Main(args []string, styles Styles) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	console := newConsole(styles)
	err := run(ctx, console, args)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if err.Error() != "" {
		console.Note("tai: " + err.Error())
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailure
}

func run(ctx context.Context, console *console, args []string) error {
	h, err := newHost(console)
	if err != nil {
		return err
	}
	defer h.Ports.Close()
	var resume bool
	root := &cobra.Command{
		Use:               "tai [--yes] [--resume] [PROMPT]",
		Long:              "The tai agent. Set OPENAI_BASE_URL, OPENAI_API_KEY and TAI_MODEL.\nWithout a prompt, tai reads standard input.",
		Version:           taidiff.Version(),
		Args:              cobra.ArbitraryArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE:              func(_ *cobra.Command, words []string) error { return chat(ctx, h, console, words, resume) },
	}
	root.PersistentFlags().BoolVarP(&h.Approval.ApproveAll, "yes", "y", false, "approve every action")
	root.Flags().BoolVarP(&resume, "resume", "r", false, "go on with this folder's latest session")
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.SetHelpCommand(&cobra.Command{Hidden: true})        // "help" may begin a prompt
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return exitError{exitUsage, err.Error()} })
	for _, command := range commands {
		root.AddCommand(command(h))
	}
	root.SetArgs(promptLast(root, args))
	return root.ExecuteContext(ctx)
}

// promptLast moves the words of a prompt behind "--". The arguments of a sub-command stay as they are.
func promptLast(root *cobra.Command, args []string) []string {
	first := slices.IndexFunc(args, func(word string) bool { return word != "--yes" && word != "-y" })
	if first < 0 || slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == args[first] }) {
		return args
	}
	var flags, prompt []string
	for i, word := range args {
		if word == "--" {
			prompt = append(prompt, args[i+1:]...)
			break
		}
		if flagWord.MatchString(word) {
			flags = append(flags, word)
		} else {
			prompt = append(prompt, word)
		}
	}
	return slices.Concat(flags, []string{"--"}, prompt)
}

func newHost(console *console) (*host.Host, error) {
	workspace, err := syscall.Getwd() // os.Getwd prefers $PWD, which may lead through a link
	if err != nil {
		return nil, fmt.Errorf("find the current folder: %w", err)
	}
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return &host.Host{
		Workspace: workspace,
		Env:       env,
		UI:        console,
		Approval:  host.Approval{UI: console},
		Clock:     host.SystemClock{},
		IDs:       host.RandomIDs{},
		Ports:     &host.Ports{},
	}, nil
}

func chat(ctx context.Context, h *host.Host, console *console, words []string, resume bool) error {
	oneShot := len(words) > 0 || !console.interactive
	prompt := py.DecodeReplace([]byte(strings.Join(words, " ")))
	if oneShot && len(words) == 0 {
		var readErr error
		input := await(ctx, func() (all []byte) { all, readErr = io.ReadAll(os.Stdin); return all })
		if ctx.Err() == nil && readErr != nil {
			return readErr
		}
		prompt = py.DecodeReplace(input)
	}
	if oneShot && !resume && py.Strip(prompt) == "" {
		return exitError{exitUsage, "the prompt is empty"}
	}
	h.Board = &host.LaneBoard{ShowOutput: console.showOutput, ShowDiff: console.showDiff}
	a, err := agent.New(h, agent.MainID, tools.Features)
	if err != nil {
		return err
	}
	defer a.Close()
	if resume {
		if err := a.LoadSession(); err != nil {
			return err
		}
	}
	if oneShot {
		return answer(ctx, a, console, prompt)
	}
	defer schedulerBesideChat(ctx, h)()
	return converse(ctx, a, console, resume)
}

// answer resumes the latest turn if the prompt is blank.
func answer(ctx context.Context, a *agent.Agent, console *console, prompt string) (err error) {
	var reply string
	console.setBusy(true)
	if py.Strip(prompt) == "" {
		reply, err = a.ResumeTurn(ctx)
	} else {
		reply, err = a.Turn(ctx, prompt)
	}
	console.setBusy(false)
	if err != nil {
		return err
	}
	return console.answer(reply)
}

func converse(ctx context.Context, a *agent.Agent, console *console, resume bool) error {
	attempt := func(prompt string) {
		if err := answer(ctx, a, console, prompt); err != nil && ctx.Err() == nil {
			console.Note("tai: " + err.Error())
		}
	}
	if resume {
		attempt("")
	}
	for ctx.Err() == nil {
		prompt, ok := console.Ask(ctx, ">")
		if !ok || py.Strip(prompt) == "/exit" {
			break
		}
		if py.Strip(prompt) != "" {
			attempt(prompt)
		}
	}
	return ctx.Err()
}
