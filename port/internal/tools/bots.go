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

	"taidiff/port/internal/agent"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

var botNameForm = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

func botName(args agent.Args) (string, error) {
	name := py.Lower(strings.TrimPrefix(args.Str("name"), "@"))
	if !botNameForm.MatchString(name) {
		return "", errors.New("a bot's name is a letter and up to 31 more of a-z, 0-9, _ and -")
	}
	return name, nil
}

func createBot(_ context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, err := botName(args)
	if err != nil {
		return "", err
	}
	bot := vault.Bot{Name: name, Instructions: args.Str("instructions"), Model: args.Str("model")}
	return "Created @" + name + ". It answers when the user mentions it.", call.Agent.Store.AddBot(bot)
}

func listBots(_ context.Context, call *agent.Call, _ agent.Args) (string, error) {
	bots, err := call.Agent.Store.AllBots()
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(bots)) {
		lines = append(lines,
			fmt.Sprintf("@%s (%s): %s", name, cmp.Or(bots[name].Model, "default model"), bots[name].Instructions))
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no bots."), err
}

func deleteBot(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, err := botName(args)
	if err != nil {
		return "", err
	}
	bots, err := call.Agent.Store.AllBots()
	if err != nil {
		return "", err
	}
	if _, ok := bots[name]; !ok {
		return "", fmt.Errorf("there is no bot @%s; list_bots shows them", name)
	}
	if err := call.Host.Approval.Require(ctx, "deleting the bot @"+name); err != nil {
		return "", err
	}
	return "Deleted @" + name + ".", call.Agent.Store.RemoveBot(name)
}
