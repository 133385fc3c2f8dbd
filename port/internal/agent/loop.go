// Package agent is the turn loop and the dispatch of tool calls. It never imports package tools, which builds
// on it, so a tool can run further agents.
package agent

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// MainID is the id of the agent that the user speaks with.
const MainID = "main"

const (
	defaultMaxSteps = 50
	maxCompactions  = 3
)

// Agent is a history and the loop that answers one prompt. One goroutine uses it at a time.
type Agent struct {
	Host         *host.Host
	Features     *Features
	ID           string
	MaxSteps     int
	Client       *llm.ChatClient
	Store        *vault.Store
	Tools        Tools
	SystemPrompt string
	Messages     []llm.Message
	Session      int      // its key in the vault, from the first message on
	Loaded       []string // the tools whose schemas are sent

	maxSeconds int    // for a turn; 0 is no limit
	persona    string // follows the system prompt in requests, and is not saved
	resuming   bool
	onClose    []func()
	state      map[reflect.Type]any
}

// New gives an agent with its own chat client and its own connection to the vault.
func New(h *host.Host, id string, features *Features) (_ *Agent, err error) {
	a := &Agent{Host: h, Features: features, ID: id, state: map[reflect.Type]any{}, Loaded: SelectTools("")}
	a.Tools = Tools{a}
	a.SystemPrompt = data.Prompt("SYSTEM_PROMPT") + "\n\nThe workspace is " + py.FSDecode(h.Workspace)
	if a.MaxSteps, err = h.Setting("TAI_MAX_STEPS", defaultMaxSteps); err != nil {
		return nil, err
	}
	if a.maxSeconds, err = h.Setting("TAI_DEADLINE", 0); err != nil {
		return nil, err
	}
	if a.Client, err = llm.NewChatClient(h, id); err != nil {
		return nil, err
	}
	if a.Store, err = vault.Open(h, id); err != nil {
		return nil, err
	}
	a.Host = a.Store.RedactingHost()
	a.Client.Host, a.Client.Redact = a.Host, a.Store.Redact
	if a.Client.KnownModels, err = a.Store.KnownModels(a.Client.Endpoint.BaseURL); err != nil {
		a.Close()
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
	return a.turn(ctx, prompt, false)
}

// turn takes the prompt to be in the history already if it is resuming.
func (a *Agent) turn(ctx context.Context, prompt string, resuming bool) (string, error) {
	a.resuming = resuming
	if a.maxSeconds > 0 {
		a.Client.Deadline = a.Host.Clock.Now().Add(time.Duration(a.maxSeconds) * time.Second)
	}
	run := Turn(a.answer)
	for _, wrapper := range slices.Backward(a.Features.TurnWrappers) {
		rest := run
		run = func(ctx context.Context, prompt string) (string, error) {
			return wrapper(ctx, a, rest, prompt)
		}
	}
	answer, err := run(ctx, prompt)
	return a.Store.Redact(answer), err
}

// RedactHistory passes the history in memory through the redactors again, after they have learnt something.
func (a *Agent) RedactHistory() {
	for i, message := range a.Messages {
		a.Messages[i] = a.redact(message)
	}
}

// redact works on the message as JSON, as the vault does, so that it also reaches the fields of the server's own.
func (a *Agent) redact(message llm.Message) llm.Message {
	return llm.ParseMessage(a.Store.RedactJSON(message.Dict()).(*py.Dict))
}

func (a *Agent) startSession() (err error) {
	prompt := a.SystemPrompt
	for _, write := range a.Features.PromptSections {
		section, err := write(a)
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
	return a.Add(llm.Message{Role: llm.RoleSystem, Content: prompt})
}

// Add puts a message, redacted, in the vault and the history. The first one starts a session.
func (a *Agent) Add(message llm.Message) error {
	if a.Session == 0 {
		if err := a.startSession(); err != nil {
			return err
		}
	}
	if _, err := a.Store.AddMessage(a.Session, message.Dict()); err != nil {
		return err
	}
	a.take(message)
	return nil
}

// take applies a saved message to the history in memory. A summary replaces what lies before its cut.
func (a *Agent) take(message llm.Message) {
	message = a.redact(message)
	if message.Role == llm.RoleSummary {
		a.Messages = replaceWithSummary(a.Messages, message.Cut, message.Content)
		return
	}
	a.Messages = append(a.Messages, message)
	for _, call := range message.Calls {
		a.Load(call.Name)
	}
	if message.Role == llm.RoleUser {
		a.Load(SelectTools(message.Content)...)
	}
}

func (a *Agent) answer(ctx context.Context, prompt string) (string, error) {
	resuming := a.resuming
	a.resuming = false
	if err := a.settleCalls(ctx, resuming); err != nil {
		return "", err
	}
	if !resuming {
		if err := a.Add(llm.Message{Role: llm.RoleUser, Content: prompt}); err != nil {
			return "", err
		}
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
	a.RedactHistory()
	for compactions := 0; ; compactions++ {
		messages := CleanHistory(a.Messages)
		messages[0].Content += a.Store.Redact(a.persona)
		reply, err := a.Client.Complete(ctx, messages, a.loadedSchemas(), a.Host.UI.Stream)
		if !isOverflow(err) || compactions == maxCompactions {
			return reply, err
		}
		if err := a.compact(ctx, err); err != nil {
			return llm.Reply{}, err
		}
	}
}

// step records a reply and runs its calls.
func (a *Agent) step(ctx context.Context, reply llm.Reply) error {
	for _, hook := range a.Features.ReplyHooks {
		if err := hook(a, reply); err != nil {
			return err
		}
	}
	switch reply.Finish {
	case "length":
		a.Host.UI.Note("the model reached its length limit, so the answer is cut short")
	case "content_filter":
		a.Host.UI.Note("the server's content filter cut the answer short")
	}
	step, err := a.Store.AddStep(a.Session, reply.PromptTokens, reply.CompletionTokens)
	if err != nil {
		return err
	}
	if err := a.Add(reply.Message()); err != nil {
		return err
	}
	for _, call := range reply.Calls {
		result, err := a.runCall(ctx, call, step)
		if err != nil {
			return err
		}
		if err := a.Add(resultMessage(call.ID, result)); err != nil {
			return err
		}
	}
	return nil
}

func (a *Agent) runCall(ctx context.Context, call llm.ToolCall, step int) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if _, err := a.Client.TimeLeft(0); err != nil {
		return "", err
	}
	if err := a.Store.StartCall(step, call.ID); err != nil {
		return "", err
	}
	return a.Tools.Dispatch(ctx, call, step)
}
