package tools

import (
	"context"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

func shell(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	spec := commandSpec{line: args.Str("command"), timeout: args.Int("timeout", defaultShellTimeout)}
	for _, name := range text.Member[[]any](args.Dict, "secrets") {
		spec.secrets = append(spec.secrets, py.Str(name))
	}
	done, err := runCommand(ctx, call, spec)
	return done.envelope, err
}
