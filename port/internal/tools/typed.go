package tools

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const maxTypedBytes = 4000

var typedPort = host.Port[*typedLines]{Name: "typed", Wire: func(*host.Host) (*typedLines, error) { return &typedLines{}, nil }}

func init() {
	agent.Register("shell_ask", shellAsk)
	vault.Redactors["typed"] = hideTyped
}

// typedLines hides all that was typed for as long as the process lasts, since a command may have saved it.
type typedLines struct {
	mu    sync.Mutex
	lines []text.Secret
	veil  text.Veil
}

func (t *typedLines) add(line text.Secret) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines, line)
	t.veil = text.NewVeil(t.lines...)
}

func hideTyped(store *vault.Store, s string) string {
	typed, err := typedPort.Of(store.Host)
	if err != nil {
		return s // then shell_ask cannot run
	}
	typed.mu.Lock()
	defer typed.mu.Unlock()
	return typed.veil.Hide(s)
}

// shellAsk gives a command a line that the user types unseen, and that is kept only in memory.
func shellAsk(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	typed, err := typedPort.Of(call.Host)
	if err != nil {
		return "", err
	}
	spec := commandSpec{line: args.Str("command"), timeout: args.Int("timeout", 0)}
	env, err := approveCommand(ctx, call, spec)
	if err != nil {
		return "", err
	}
	// Even with --yes, the user sees what is about to get the line.
	question := fmt.Sprintf("%s [unseen, for %s]", args.Str("prompt"), py.Repr(call.Agent.Store.RedactText(spec.line)))
	line, ok := host.AskUnseen(ctx, call.Host.UI, question)
	if !ok {
		return "", errors.New("nobody is there to type it, so the command was not run")
	}
	if line == "" || len(line) > maxTypedBytes {
		return "", fmt.Errorf("the user typed nothing, or over %d bytes, so the command was not run", maxTypedBytes)
	}
	if secret := (text.Secret{Name: text.TypedName, Value: line}); checkSecret(call.Agent.Store, secret) == nil {
		typed.add(secret)
	}
	done, err := runLive(ctx, call, spec, env, line)
	return done.envelope, err
}
