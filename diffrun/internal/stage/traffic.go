package stage

import (
	"context"
	"sync"
	"time"

	"taidiff/diffrun/internal/model"
)

// modelState is where a program stands with the scripted server.
type modelState struct {
	requests int // so far
	open     int // requests that are being answered
	// midTurn is set if the main lane's last reply leaves work to do: it calls a tool, or it is a failure.
	midTurn bool
}

// traffic follows a command's requests while it runs.
type traffic struct {
	// signals carries the script's signals to the goroutine that watches the process.
	signals chan string
	// signalWait is how long a request stays open after its signal, if the program goes on waiting for it.
	signalWait time.Duration

	mu    sync.Mutex
	state modelState
	waits waitLog
}

func newTraffic(limit time.Duration) *traffic {
	return &traffic{signals: make(chan string), signalWait: limit / 2, waits: newWaitLog()}
}

// watch is a model.Watcher.
func (t *traffic) watch(ctx context.Context, arrival model.Arrival) (answered func()) {
	answered = t.begin(arrival)
	if arrival.Reply == nil || arrival.Reply.Signal == "" {
		return answered
	}
	ctx, cancel := context.WithTimeout(ctx, t.signalWait)
	defer cancel()
	select {
	case t.signals <- arrival.Reply.Signal:
	case <-ctx.Done():
	}
	<-ctx.Done()
	return answered
}

func (t *traffic) begin(arrival model.Arrival) (answered func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.requests++
	t.state.open++
	var failure *pendingRetry
	if reply := arrival.Reply; reply != nil {
		failure = t.waits.arrive(arrival.Lane, reply, time.Now())
		if arrival.Lane == "" {
			t.state.midTurn = !reply.EndsTurn() && reply.Signal == ""
		}
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.state.open--
		if failure != nil {
			failure.answered = true
		}
	}
}

// beginTurn forgets the last turn's failures, because the next request is no retry.
func (t *traffic) beginTurn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.midTurn = false
	clear(t.waits.pending)
}

// look returns the state, and whether a retry may be on its way.
func (t *traffic) look() (state modelState, retrying bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state, len(t.waits.pending) > 0
}

// slept notes that the program was seen asleep for a time.
func (t *traffic) slept(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waits.slept(d)
}

// addWaits adds the waits channel to an outcome, if a wait was clear enough to compare.
func (t *traffic) addWaits(out *outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waits.addTo(out)
}
