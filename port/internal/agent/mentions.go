package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// FindMentions gives each @name once, in lower case. One inside an address or a path is no mention.
func FindMentions(s string) []string {
	var names []string
	before := ' '
	for at, r := range py.Runes(s) {
		if r == '@' && !py.IsWord(before) && before != '@' && before != '/' {
			if name := py.Lower(leadingName(s[at+1:])); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		before = r
	}
	return names
}

func leadingName(s string) string {
	for at, r := range py.Runes(s) {
		if !py.IsWord(r) && r != '-' {
			return s[:at]
		}
	}
	return s
}

// AnswerMentions hands a turn to the bots that its prompt mentions.
func AnswerMentions(ctx context.Context, a *Agent, rest Turn, prompt string) (string, error) {
	known, err := a.Store.AllBots()
	if err != nil {
		return "", err
	}
	var bots []vault.Bot
	var handles []string
	for _, name := range FindMentions(prompt) {
		if bot, ok := known[name]; ok {
			bots, handles = append(bots, bot), append(handles, "@"+name)
		}
	}
	switch len(bots) {
	case 0:
		return rest(ctx, prompt)
	case 1:
		return a.answerAs(ctx, bots[0], rest, prompt)
	}
	var answers []string
	for i, bot := range bots {
		answer, err := a.answerAs(ctx, bot, rest, prompt)
		if err != nil {
			return "", err
		}
		answers = append(answers, handles[i]+": "+answer)
		// It names all who are still to speak, so that a resumed turn reaches them too.
		prompt = strings.Join(handles[i+1:], " ") + ": your turn to answer."
	}
	return strings.Join(answers, "\n\n"), nil
}

func (a *Agent) answerAs(ctx context.Context, bot vault.Bot, rest Turn, prompt string) (string, error) {
	a.Host.UI.Note("@" + bot.Name + " answers")
	model := a.Client.Model
	defer func() { a.persona, a.Client.Model = "", model }()
	a.persona = "\n\nIn this turn you are @" + bot.Name + ", and speak for nobody else.\n" + bot.Instructions
	a.Client.Model = cmp.Or(bot.Model, model)
	return rest(ctx, prompt)
}
