package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

var errNobodyAnswers = errors.New("nobody is there to answer; decide for yourself, and say what you assumed")

func askUser(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	if args.Has("secret") {
		return askSecret(ctx, call, args)
	}
	question, options := args.Str("question"), map[string]string{}
	for i, option := range text.Member[[]any](args.Dict, "options") {
		options[strconv.Itoa(i+1)] = py.Str(option)
		question += fmt.Sprintf("\n  %d. %s", i+1, py.Str(option))
	}
	answer, ok := call.Host.UI.Ask(ctx, question+"\nAnswer:")
	if !ok {
		return "", errNobodyAnswers
	}
	answer = py.Strip(answer)
	if option, chosen := options[answer]; chosen {
		answer = option
	}
	return cmp.Or(answer, "[the user gave no answer]"), nil
}

func askSecret(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, err := secretName(args.Str("secret"))
	if err != nil {
		return "", err
	}
	value, ok := host.AskUnseen(ctx, call.Host.UI, fmt.Sprintf("%s [kept as the secret %s]", args.Str("question"), name))
	if !ok {
		return "", errNobodyAnswers
	}
	return keepSecret(ctx, call, text.Secret{Name: name, Value: value})
}
