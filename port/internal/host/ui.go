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
