package host

import "context"

// UI is how an agent speaks with its user.
type UI interface {
	// Note tells the user what the agent is doing.
	Note(text string)
	// Stream shows a piece of the model's text as it arrives. A note follows if the reply is given up.
	Stream(text string)
	// Ask gives the user's line, or false if nobody is there to answer.
	Ask(ctx context.Context, question string) (string, bool)
}

// AskUnseen is ui.Ask without the echo of what is typed, if ui has a method for that.
func AskUnseen(ctx context.Context, ui UI, question string) (string, bool) {
	if quiet, ok := ui.(interface {
		AskUnseen(ctx context.Context, question string) (string, bool)
	}); ok {
		return quiet.AskUnseen(ctx, question)
	}
	return ui.Ask(ctx, question)
}
