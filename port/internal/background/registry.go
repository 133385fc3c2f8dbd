package background

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/py"
)

const (
	defaultMaxAgents = 8
	maxDepth         = 2
)

// State is where a sub-agent stands. It leaves Running once.
type State string

// The states, as the model sees them.
const (
	Running  State = "running"
	Failed   State = "failed"
	finished State = "finished"
	stopped  State = "stopped"
)

// AgentsFull is the refusal to start one sub-agent too many.
type AgentsFull struct{ Limit int }

func (e AgentsFull) Error() string {
	return fmt.Sprintf("too many sub-agents are running (the limit is %d); poll one until it ends", e.Limit)
}

// SubAgent answers one task on a goroutine of its own, and is seen only by the agent that forked it.
type SubAgent struct {
	ID, Task string
	State    State
	Result   string // the answer, or why it failed

	parent string
	depth  int
	stop   context.CancelFunc
	ended  chan struct{}
}

// RuntimePort holds the sub-agents of a host. Each is a whole agent, with its own connection to the vault.
type RuntimePort struct {
	ui      host.UI
	limit   int
	workers sync.WaitGroup

	mu     sync.Mutex
	agents []*SubAgent // the oldest first
}

// Runtime gives a host's RuntimePort.
var Runtime = host.Port[*RuntimePort]{Name: "runtime", Wire: func(h *host.Host) (*RuntimePort, error) {
	limit, err := h.Setting("TAI_MAX_AGENTS", defaultMaxAgents)
	return &RuntimePort{ui: h.UI, limit: limit}, err
}}

// Spawn starts a sub-agent and gives its id. The sub-agent outlives ctx, which is that of one call.
func (r *RuntimePort) Spawn(ctx context.Context, h *host.Host, run agent.Runner, parent, task string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	sub := &SubAgent{Task: task, State: Running, parent: parent, depth: 1, ended: make(chan struct{})}
	if at := slices.IndexFunc(r.agents, func(a *SubAgent) bool { return a.ID == parent }); at >= 0 {
		sub.depth += r.agents[at].depth
	}
	if sub.depth > maxDepth {
		return "", fmt.Errorf("sub-agents nest only %d deep; do this task yourself", maxDepth)
	}
	if r.running() >= r.limit {
		return "", AgentsFull{r.limit}
	}
	own := unattended(h, h.Approval.ApproveAll)
	own.Clock, own.Origin = h.Clock.Branch(), cmp.Or(h.Origin, h)
	life, stop := context.WithCancel(context.Background())
	sub.ID, sub.stop = h.IDs.New(parent), stop
	r.agents = append(r.agents, sub)
	r.workers.Go(func() {
		defer stop()
		state := finished
		result, err := run(life, own, sub.ID, task)
		if err != nil {
			state, result = Failed, err.Error()
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.end(sub, state, result)
	})
	return sub.ID, nil
}

// Poll gives a sub-agent once it has ended, or as it stands after a wait in real time.
func (r *RuntimePort) Poll(ctx context.Context, parent, id string, wait time.Duration) (SubAgent, error) {
	sub, err := r.find(parent, id)
	if err != nil {
		return sub, err
	}
	select {
	case <-sub.ended:
	case <-time.After(wait):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return sub, context.Cause(ctx)
	}
	return r.find(parent, id)
}

func (r *RuntimePort) find(parent, id string) (SubAgent, error) {
	var known []string
	for _, sub := range r.List(parent) {
		if sub.ID == id {
			return sub, nil
		}
		known = append(known, sub.ID)
	}
	return SubAgent{}, fmt.Errorf("no sub-agent %s; yours: %s", py.Repr(id), cmp.Or(strings.Join(known, ", "), "none"))
}

// List gives an agent's sub-agents as they stand now, the oldest first.
func (r *RuntimePort) List(parent string) (children []SubAgent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sub := range r.agents {
		if sub.parent == parent {
			children = append(children, *sub)
		}
	}
	return children
}

// Running counts the running sub-agents of every agent, which is what TAI_MAX_AGENTS limits.
func (r *RuntimePort) Running() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.running()
}

// Clear forgets and gives the sub-agents that have ended. With stop, the running ones are ended first.
func (r *RuntimePort) Clear(parent string, stop bool) []*SubAgent {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clear(parent, stop)
}

// Close stops every sub-agent, and waits until their commands are killed and their connections closed.
func (r *RuntimePort) Close() error {
	defer r.workers.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.agents) > 0 { // the oldest is nobody's sub-sub-agent
		for _, sub := range r.clear(r.agents[0].parent, true) {
			if sub.State == stopped {
				r.ui.Note("stopped sub-agent " + sub.ID + ", which was still running")
			}
		}
	}
	return nil
}

// The methods below need r.mu.

func (r *RuntimePort) running() (count int) {
	for _, sub := range r.agents {
		if sub.State == Running {
			count++
		}
	}
	return count
}

func (r *RuntimePort) clear(parent string, stop bool) (cleared []*SubAgent) {
	var kept []*SubAgent
	for _, sub := range r.agents {
		if sub.parent == parent && (stop || sub.State != Running) {
			cleared = append(cleared, sub)
		} else {
			kept = append(kept, sub)
		}
	}
	r.agents = kept
	for _, sub := range cleared {
		sub.stop()
		r.end(sub, stopped, "")
	}
	return cleared
}

func (r *RuntimePort) end(sub *SubAgent, state State, result string) {
	r.clear(sub.ID, true) // nobody is left to poll them
	if sub.State == Running {
		sub.State, sub.Result = state, result
		close(sub.ended)
	}
}
