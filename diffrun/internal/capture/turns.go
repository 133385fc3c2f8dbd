package capture

import (
	"regexp"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// addTurns finds the prompts. An agent may wrap a prompt in text of its own, and may send user messages that nobody
// typed. So a turn is an argument or a line of stdin that a new user message holds. Only if no message holds any are
// the messages themselves the turns.
func (b *builder) addTurns(exchanges []*exchange, args []string, stdin string) {
	messages, atTurnStart := b.newMessages(exchanges)
	stdin = strings.ReplaceAll(strings.TrimPrefix(stdin, "\uFEFF"), "\r\n", "\n")
	var lines []string
	if stdin != "" {
		lines = strings.Split(strings.TrimSuffix(stdin, "\n"), "\n")
	}
	var turns, answers []string
	for i, message := range messages {
		var given []string
		if i == 0 {
			given = append(slices.Clone(args), strings.Join(args, " "), strings.Join(lines, "\n"))
		}
		prompt := longestIn(message, append(given, lines...))
		if prompt == "" {
			continue
		}
		turns = append(turns, prompt)
		if at := slices.Index(lines, prompt); at >= 0 {
			answers = append(answers, lines[:at]...)
			lines = lines[at+1:]
		} else if prompt == strings.Join(lines, "\n") {
			lines = nil
		}
	}
	answers = append(answers, lines...)
	if stdin == "" && len(atTurnStart) > len(turns) || len(turns) == 0 {
		// What was typed at a terminal cannot be seen.
		b.note("prompts that were not in the arguments or on stdin are taken from the requests; check `turns`")
		turns = append(turns, atTurnStart[min(len(turns), len(atTurnStart)):]...)
	}
	if len(turns) == 0 {
		turns = []string{""}
	}
	for _, turn := range turns {
		b.script.Turns = append(b.script.Turns, b.rewriter.text(strings.ToValidUTF8(turn, "\uFFFD")))
	}
	for _, answer := range answers {
		b.script.Answers = append(b.script.Answers, b.rewriter.text(strings.ToValidUTF8(answer, "\uFFFD")))
	}
}

// newMessages returns each user message that ends a request's history for the first time, and those of them that
// follow a final answer.
func (b *builder) newMessages(exchanges []*exchange) (all, atTurnStart []string) {
	var last *exchange
	replies := b.script.Replies
	turnEnded := true
	for _, x := range exchanges {
		if !x.forModel {
			continue
		}
		if x.userTexts > 0 && (last == nil || x.userText != last.userText || x.userTexts > last.userTexts) {
			message := string(wire.Runes(x.userText))
			all = append(all, message)
			if turnEnded {
				atTurnStart = append(atTurnStart, message)
			}
		}
		last = x
		turnEnded = replies[0].EndsTurn()
		replies = replies[1:]
	}
	return all, atTurnStart
}

var endsInWord, startsWithWord = regexp.MustCompile(`[\pL\pN]$`), regexp.MustCompile(`^[\pL\pN]`)

// longestIn returns the longest of some texts that a message holds, and not as part of a word.
func longestIn(message string, texts []string) string {
	longest := ""
	for _, text := range texts {
		if len(text) > len(longest) && holdsWhole(message, strings.TrimSpace(text)) {
			longest = text
		}
	}
	return longest
}

func holdsWhole(message, text string) bool {
	for text != "" {
		before, after, found := strings.Cut(message, text)
		if !found {
			break
		}
		if !endsInWord.MatchString(before) && !startsWithWord.MatchString(after) {
			return true
		}
		message = after
	}
	return false
}
