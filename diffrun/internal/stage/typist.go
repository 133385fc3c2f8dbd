package stage

import (
	"time"
)

const (
	// settlingPolls is how many polls in a row must see no change, because one poll sees the threads one by one.
	settlingPolls = 3
	// tickingWakes is how often a program must wake and do nothing, before its timers count as a heartbeat.
	tickingWakes = 10
	// These bound the wait for a program that reads its input, and also has a timer running.
	shortPatience   = 500 * time.Millisecond
	sessionPatience = 2 * time.Second
	longPatience    = 5 * time.Second
)

// A sight is what one poll shows of a program.
type sight struct {
	activity
	modelState
	output  []byte
	elapsed time.Duration // since the last poll
	left    time.Duration // until the time limit
}

// A typist decides when a program waits for input. Typing sooner would echo what should be hidden, and a program may
// throw away what was typed ahead, or take it as an interruption.
//
// A program waits if it listens to its input and nothing else can wake it: no thread works, no request is open and no
// timer runs. A timer may be a pause in its work, or a heartbeat that never ends, so the typist then waits for a while.
type typist struct {
	// session is set if the program may read its input all the time, even in the middle of a turn.
	session bool

	last       sight
	hasTyped   bool
	atLine     sight         // when the last line was typed
	quiet      time.Duration // that it has slept since it last wrote, sent a request or was typed at
	quietWakes int           // the polls in that time that found that it had woken
	stillPolls int           // in a row that found no change at all
}

// ready takes the next sight, and reports whether to type now.
func (t *typist) ready(now sight) bool {
	t.note(now)
	if !t.waitsForInput(now) {
		return false
	}
	*t = typist{session: t.session, last: now, hasTyped: true, atLine: now}
	return true
}

func (t *typist) note(now sight) {
	switch {
	case len(now.output) != len(t.last.output) || now.requests != t.last.requests:
		t.quiet = 0
		t.quietWakes = 0
		t.stillPolls = 0
	case now.working:
		t.stillPolls = 0
	case now.wakes != t.last.wakes:
		t.quiet += now.elapsed
		t.quietWakes++
		t.stillPolls = 0
	default:
		t.quiet += now.elapsed
		t.stillPolls++
	}
	t.last = now
}

func (t *typist) waitsForInput(now sight) bool {
	hasWritten := len(now.output) > len(t.atLine.output)
	// A program that has not stirred since the last line may not yet have been handed it.
	stirred := !t.hasTyped || hasWritten || now.wakes != t.atLine.wakes
	switch {
	case t.quiet == 0, !stirred && t.quiet < shortPatience:
		return false
	case now.reads && !t.session && hasWritten:
		return true
	case now.working || now.open > 0:
		return false
	}

	listens := now.reads || now.polls
	ticking := t.quietWakes >= tickingWakes || !now.known
	showsPrompt := hasWritten && now.output[len(now.output)-1] != '\n'
	// A session seems done once the model has given its last word on the line that was typed.
	seemsDone := !t.hasTyped || !now.midTurn && now.requests > t.atLine.requests
	patience := max(shortPatience, (t.quiet+now.left)/2)
	if ticking || !now.midTurn {
		patience = min(patience, longPatience)
	}
	switch {
	case listens && now.known && now.timer > patience:
		return t.stillPolls >= settlingPolls
	case ticking && !t.session && (listens || showsPrompt):
		return t.quiet >= shortPatience
	case ticking && seemsDone && (listens || !now.known):
		return t.quiet >= min(patience, sessionPatience)
	case listens, ticking && t.session && (showsPrompt || !now.midTurn):
		return t.quiet >= patience
	}
	return false
}
