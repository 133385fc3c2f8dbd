package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/internal/tools"
	"taidiff/port/py"
)

// world is the agents' repeatable clock, ids, user and store observer.
type world struct {
	mu      sync.Mutex
	now     time.Time
	answers []any
	ids     map[string]int
	events  map[string][]any
	shown   []any
	onEvent func(agentID string)
	// boardShown is what the board of a "watch" step has shown.
	boardShown []string
}

func (w *world) Now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

func (w *world) Sleep(ctx context.Context, wait time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = w.now.Add(wait)
	return ctx.Err()
}

func (w *world) New(agentID string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ids[agentID]++
	return fmt.Sprintf("%s-%d", agentID, w.ids[agentID])
}

func (w *world) Note(note string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown = append(w.shown, []any{"note", note})
}

// Stream records nothing: how much of a broken stream arrives is up to the network.
func (w *world) Stream(string) {}

func (w *world) Ask(_ context.Context, question string) (string, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown = append(w.shown, []any{"ask", question})
	if len(w.answers) == 0 {
		return "", false
	}
	answer := py.Str(w.answers[0])
	w.answers = w.answers[1:]
	return answer, true
}

func (w *world) observe(agentID, name string, args []any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events[agentID] = append(w.events[agentID], append([]any{name}, args...))
	if w.onEvent != nil {
		w.onEvent(agentID)
	}
}

// watch has each event reported, under the lock, until it is called with nil.
func (w *world) watch(onEvent func(agentID string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.onEvent = onEvent
}

// scene is a conversation under way, as its steps see it.
type scene struct {
	world   *world
	host    *host.Host
	options *py.Dict
	running *agent.Agent
}

func newScene(request *py.Dict) (*scene, error) {
	now, err := py.Float(text.Member[any](request, "clock"))
	if err != nil {
		return nil, fmt.Errorf("clock: %w", err)
	}
	w := &world{
		now:     host.FromUnixSeconds(now),
		answers: text.Member[[]any](request, "answers"),
		ids:     map[string]int{},
		events:  map[string][]any{},
	}
	h := &host.Host{
		Workspace: text.Member[string](request, "workspace"),
		Env:       environment(text.Member[*py.Dict](request, "env")),
		UI:        w,
		Approval:  host.Approval{UI: w, ApproveAll: text.Member[bool](request, "approve")},
		Clock:     w,
		IDs:       w,
		Ports:     &host.Ports{},
		Observer:  w.observe,
	}
	options := text.Member[*py.Dict](request, "options")
	for _, name := range text.Member[[]any](options, "unwired") {
		h.Ports.Unwired = append(h.Ports.Unwired, py.Str(name))
	}
	return &scene{world: w, host: h, options: options}, nil
}

// agent gives the main agent, starting one if none is running.
func (s *scene) agent() (_ *agent.Agent, err error) {
	if s.running == nil {
		s.running, err = agent.New(s.host, agent.MainID, tools.Features)
	}
	return s.running, err
}

func (s *scene) messages() []any {
	if s.running == nil {
		return nil
	}
	return llm.List(s.running.Messages)
}

func (s *scene) close() error {
	if s.running == nil {
		return nil
	}
	return s.running.Close()
}

// restart ends the main agent. The next one finds only what is in the vault.
func (s *scene) restart() error {
	err := s.close()
	s.running = nil
	return err
}
