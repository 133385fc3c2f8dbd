// Package agent is the turn loop and the dispatch of tool calls. It never imports package tools, which builds
// on it, so a tool can run further agents.
package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// MainID is the id of the agent that the user speaks with.
const MainID = "main"

const defaultMaxSteps = 50

// Turn answers a prompt.
type Turn func(ctx context.Context, prompt string) (string, error)

// TurnWrappers each get the rest of the turn, and may run it never, once or often. The first by name is
// outermost. Add to it in init.
var TurnWrappers = map[string]func(ctx context.Context, a *Agent, rest Turn, prompt string) (string, error){}

// PromptSections each give a paragraph for the system prompt, or "". They are asked when a session starts, in
// order of name. Add to it in init.
var PromptSections = map[string]func(a *Agent) (string, error){}

// Agent is a history and the loop that answers one prompt. One goroutine uses it at a time.
type Agent struct {
	Host         *host.Host
	ID           string
	MaxSteps     int
	Client       *llm.ChatClient
	Store        *vault.Store
	Tools        Tools
	SystemPrompt string
	Messages     []llm.Message
	Session      int            // its key in the vault, from the first message on
	State        map[string]any // what each tool family keeps for this agent, under its own name

	onClose []func()
}

// New gives an agent with its own chat client and its own connection to the vault.
func New(h *host.Host, id string) (_ *Agent, err error) {
	a := &Agent{Host: h, ID: id, State: map[string]any{}}
	a.Tools = Tools{a}
	a.SystemPrompt = data.Prompt("SYSTEM_PROMPT") + "\n\nThe workspace is " + py.FSDecode(h.Workspace)
	if a.MaxSteps, err = h.Setting("TAI_MAX_STEPS", defaultMaxSteps); err != nil {
		return nil, err
	}
	if a.Client, err = llm.NewChatClient(h, id); err != nil {
		return nil, err
	}
	if a.Store, err = vault.Open(h, id); err != nil {
		return nil, err
	}
	return a, nil
}

// OnClose adds work for Close, which does the latest first, while the store is still open.
func (a *Agent) OnClose(work func()) { a.onClose = append(a.onClose, work) }

// Close ends the agent's connection to the vault.
func (a *Agent) Close() error {
	for _, work := range slices.Backward(a.onClose) {
		work()
	}
	a.onClose = nil
	return a.Store.Close()
}

// Turn answers a prompt. The history keeps whatever was done, even if it fails.
func (a *Agent) Turn(ctx context.Context, prompt string) (string, error) {
	run := Turn(a.answer)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(TurnWrappers))) {
		rest := run
		run = func(ctx context.Context, prompt string) (string, error) {
			return TurnWrappers[name](ctx, a, rest, prompt)
		}
	}
	answer, err := run(ctx, prompt)
	return a.Store.Redact(answer).(string), err
}

// RedactHistory passes the history in memory through the redactors again, after they have learnt something.
func (a *Agent) RedactHistory() {
	for i, message := range a.Messages {
		a.Messages[i] = a.Store.Redact(message).(llm.Message)
	}
}

func (a *Agent) startSession() (err error) {
	prompt := a.SystemPrompt
	for _, name := range slices.Sorted(maps.Keys(PromptSections)) {
		section, err := PromptSections[name](a)
		if err != nil {
			return err
		}
		if section != "" {
			prompt += "\n\n" + section
		}
	}
	if a.Session, err = a.Store.AddSession(py.FSDecode(a.Host.Workspace)); err != nil {
		return err
	}
	return a.Add(py.NewDict("role", "system", "content", prompt))
}

// Add puts a message, redacted, in the vault and the history. The first one starts a session.
func (a *Agent) Add(message llm.Message) error {
	if a.Session == 0 {
		if err := a.startSession(); err != nil {
			return err
		}
	}
	if _, err := a.Store.AddMessage(a.Session, message); err != nil {
		return err
	}
	a.Messages = append(a.Messages, a.Store.Redact(message).(llm.Message))
	return nil
}

func (a *Agent) answer(ctx context.Context, prompt string) (string, error) {
	if err := a.Add(py.NewDict("role", "user", "content", prompt)); err != nil {
		return "", err
	}
	for range a.MaxSteps {
		reply, err := a.askModel(ctx)
		if err != nil {
			return "", err
		}
		if err := a.step(ctx, reply); err != nil {
			return "", err
		}
		if len(reply.Calls) == 0 {
			return reply.Text, nil
		}
	}
	return "", fmt.Errorf("no answer after %d steps; TAI_MAX_STEPS sets the limit", a.MaxSteps)
}

func (a *Agent) askModel(ctx context.Context) (llm.Reply, error) {
	reply, err := a.Client.Complete(ctx, a.Messages, data.ToolSchemas(), a.Host.UI.Stream)
	if reply.Finish == "length" {
		a.Host.UI.Note("the model reached its length limit, so the answer is cut short")
	}
	return reply, err
}

// step records a reply and runs its calls.
func (a *Agent) step(ctx context.Context, reply llm.Reply) error {
	step, err := a.Store.AddStep(a.Session, reply.PromptTokens, reply.CompletionTokens)
	if err != nil {
		return err
	}
	if err := a.Add(reply.Message()); err != nil {
		return err
	}
	for _, call := range reply.Calls {
		result, err := a.Tools.Dispatch(ctx, call, step)
		if err != nil {
			return err
		}
		if err := a.Add(py.NewDict("role", "tool", "tool_call_id", call.ID, "content", result)); err != nil {
			return err
		}
	}
	return nil
}
