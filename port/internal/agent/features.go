package agent

import (
	"context"

	"taidiff/port/internal/llm"
)

// Features is what a program adds to the turn loop. Agents share it, and none changes it.
type Features struct {
	Handlers       map[string]Handler // by the tool's name
	TurnWrappers   []TurnWrapper      // the outermost first
	PromptSections []PromptSection
	ReplyHooks     []ReplyHook
	Runners        map[string]Runner // what TAI_RUNNER can name, beside "tai"
}

// Turn answers a prompt.
type Turn func(ctx context.Context, prompt string) (string, error)

// TurnWrapper gets the rest of the turn, and may run it never, once or often.
type TurnWrapper func(ctx context.Context, a *Agent, rest Turn, prompt string) (string, error)

// PromptSection gives a paragraph for the system prompt, or "". It is asked when a session starts.
type PromptSection func(a *Agent) (string, error)

// ReplyHook sees a reply before any of it is recorded.
type ReplyHook func(a *Agent, reply llm.Reply) error
