package stage

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// A wait before a retry is known only within bounds. It is at most the time between the two requests, and at least the
// time for which the program was seen asleep. A busy machine moves the bounds apart, and never moves either past the
// truth. So a wait is short only if its upper bound is short, and long only if its lower bound is long. Any other wait
// is left out, and two sides that wait alike cannot differ.
const (
	// These apply after a failure that names no time.
	shortWait = 200 * time.Millisecond
	longWait  = 800 * time.Millisecond
	// These are shares of the time that Retry-After asks for.
	shortShare = 0.75
	longShare  = 0.8
	// leastAsked is the shortest Retry-After that can be told from no wait.
	leastAsked = 300 * time.Millisecond
	// blurredBy is the distance between the bounds from which another run may give a clearer result.
	blurredBy = 100 * time.Millisecond
)

// A pendingRetry is a failed request that no other has followed yet.
type pendingRetry struct {
	cause       string
	short, long time.Duration
	arrived     time.Time
	answered    bool
	asleep      time.Duration // since it was answered
}

// A waitLog holds the waits between a command's failed requests and its next ones.
type waitLog struct {
	counts  map[string]int           // of the requests in each lane
	pending map[string]*pendingRetry // by lane
	waited  map[string]bool          // by a description of the failure
	blurred bool
}

func newWaitLog() waitLog {
	return waitLog{counts: map[string]int{}, pending: map[string]*pendingRetry{}, waited: map[string]bool{}}
}

// arrive notes a model request. It returns nil unless the reply is a failure.
func (l *waitLog) arrive(lane string, reply *cases.Reply, now time.Time) *pendingRetry {
	// A held request is reported late, and the program slept in the meantime.
	if failure := l.pending[lane]; failure != nil && reply.Hold == nil {
		l.settle(failure, now.Sub(failure.arrived))
	}
	delete(l.pending, lane)
	l.counts[lane]++
	if reply.Status < http.StatusBadRequest && reply.Error == "" && reply.Drop == "" {
		return nil
	}
	failure := &pendingRetry{
		cause: strings.TrimSpace(fmt.Sprintf("%s request %d", lane, l.counts[lane])),
		short: shortWait, long: longWait, arrived: now,
	}
	if asked := retryAfter(reply.Headers); asked >= leastAsked {
		failure.cause += " (Retry-After)"
		failure.short = time.Duration(float64(asked) * shortShare)
		failure.long = time.Duration(float64(asked) * longShare)
	}
	l.pending[lane] = failure
	return failure
}

// retryAfter returns the time that headers ask for. It is 0 for a date, which says nothing of a run on another day.
func retryAfter(headers map[string]string) time.Duration {
	asked := map[string]float64{}
	for name, value := range headers {
		asked[strings.ToLower(name)], _ = strconv.ParseFloat(strings.TrimSpace(value), 64)
	}
	if ms := asked["retry-after-ms"]; ms > 0 {
		return time.Duration(ms * float64(time.Millisecond))
	}
	return time.Duration(asked["retry-after"] * float64(time.Second))
}

func (l *waitLog) slept(d time.Duration) {
	for _, failure := range l.pending {
		if failure.answered {
			failure.asleep += d
		}
	}
}

func (l *waitLog) settle(failure *pendingRetry, between time.Duration) {
	switch {
	case between < failure.short:
		l.waited[failure.cause] = false
	case min(between, failure.asleep) >= failure.long:
		l.waited[failure.cause] = true
	case between-failure.asleep > blurredBy:
		l.blurred = true
	}
}

func (l *waitLog) addTo(out *outcome) {
	out.blurred = l.blurred
	var waits wire.Array
	for _, m := range sortedObject(l.waited) {
		waits = append(waits, wire.Object{{Key: "after", Value: m.Key}, {Key: "waited_to_retry", Value: m.Value}})
	}
	if waits != nil {
		out.channels[cases.Waits] = waits
	}
}

// SharedWaits returns a side's channels with only those waits that were clear on the other side too.
func SharedWaits(channels, other wire.Object) wire.Object {
	const name = string(cases.Waits)
	own, has := channels.Get(name).(wire.Array)
	if !has {
		return channels
	}
	theirs, _ := other.Get(name).(wire.Array)
	clearOnOther := map[string]bool{}
	for _, wait := range theirs {
		clearOnOther[causeOf(wait)] = true
	}
	var shared wire.Array
	for _, wait := range own {
		if clearOnOther[causeOf(wait)] {
			shared = append(shared, wait)
		}
	}
	if shared == nil {
		return channels.Without(name)
	}
	return channels.Without(name).With(name, shared)
}

func causeOf(wait wire.Value) string {
	o, _ := wait.(wire.Object)
	cause, _ := o.Get("after").(string)
	return cause
}
