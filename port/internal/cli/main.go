// Package cli is the tai command.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"taidiff"
	"taidiff/port/internal/host"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitReaderGone  = 141 // as a shell reports SIGPIPE
)

// commands make the sub-commands. The host knows of --yes by the time that one runs.
var commands = []func(*host.Host, *output) *cobra.Command{modelsCommand, ragCommand, schedulerCommand, toolCommand}

// exitError ends the program with a code of its own, and with a message unless that is empty.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// Main runs the command line and gives the exit code.
func Main(args []string, styles Styles) int {
	keepDescriptorsFromCommands()
	signals := []os.Signal{syscall.SIGTERM}
	for _, number := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(number) { // A shell ignores the first for a job in the background, and nohup the second.
			signals = append(signals, number)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // To die of it would leave a command running.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	console := newConsole(styles, &output{stop: cancel})
	err := run(ctx, console, args)
	err = cmp.Or(console.printFailure(), err)
	switch {
	case errors.Is(context.Cause(ctx), errReaderGone):
		return exitReaderGone
	case err == nil:
		return 0
	case ctx.Err() != nil:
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

// keepDescriptorsFromCommands closes, for each command, the descriptors that tai itself inherited.
func keepDescriptorsFromCommands() {
	open, _ := os.ReadDir("/dev/fd") // Without it they cannot be listed.
	for _, entry := range open {
		if descriptor, err := strconv.Atoi(entry.Name()); err == nil && descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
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
		RunE: func(_ *cobra.Command, words []string) error {
			if h.Approval.ApproveAll && !approvesBeforePrompt(args) {
				console.Note("tai: a --yes or -y in the prompt approves every action; after -- it is only a word")
			}
			return chat(ctx, h, console, words, resume)
		},
	}
	root.PersistentFlags().BoolVarP(&h.Approval.ApproveAll, "yes", "y", false, "approve every action")
	root.Flags().BoolVarP(&resume, "resume", "r", false, "go on with this folder's latest session")
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.SetHelpCommand(&cobra.Command{Hidden: true})        // "help" may begin a prompt
	root.SetFlagErrorFunc(flagError)
	root.SetOut(console.output)
	for _, command := range commands {
		root.AddCommand(command(h, console.output))
	}
	root.SetArgs(promptLast(root, args))
	return root.ExecuteContext(ctx)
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
