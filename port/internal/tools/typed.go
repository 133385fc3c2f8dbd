package tools

import (
	"context"
	"errors"
	"fmt"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const maxTypedBytes = 4000

// shellAsk gives a command a line that the user types unseen, and that is kept only in memory.
func shellAsk(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	typed, err := vault.Typed.Of(call.Host)
	if err != nil {
		return "", err
	}
	spec := commandSpec{line: args.Str("command"), timeout: args.Int("timeout", 0)}
	env, err := approveCommand(ctx, call, spec)
	if err != nil {
		return "", err
	}
	// Even with --yes, the user sees what is about to get the line.
	question := fmt.Sprintf("%s [unseen, for %s]", args.Str("prompt"), py.Repr(call.Agent.Store.Redact(spec.line)))
	line, ok := host.AskUnseen(ctx, call.Host.UI, question)
	if !ok {
		return "", errors.New("nobody is there to type it, so the command was not run")
	}
	if line == "" || len(line) > maxTypedBytes {
		return "", fmt.Errorf("the user typed nothing, or over %d bytes, so the command was not run", maxTypedBytes)
	}
	if secret := (text.Secret{Name: text.TypedName, Value: line}); checkSecret(call.Agent.Store, secret) == nil {
		typed.Add(secret)
	}
	done, err := runLive(ctx, call, spec, env, line)
	return done.envelope, err
}
