package model

import (
	"cmp"
	"fmt"
	"slices"

	"taidiff/cases"
)

// closing is what the model of a loose script says after a lane's last reply.
var closing = cases.Reply{Text: "Done."}

// lane is one agent's replies and requests.
type lane struct {
	name     string
	prefix   string // sets this lane's ids apart
	byBody   bool
	loose    bool
	replies  []*cases.Reply // those not yet served, one for each request
	closings int
	calls    int

	requests []Request
	results  []string
	sent     map[item]int // the most times that one request has held each result
	problem  string       // the first, since the others follow from it
}

// answer is a reply made ready for one request.
type answer struct {
	cases.Reply        // in which every call has an id
	serial      string // is in the ids of the response and its parts
	model       string
}

func newLanes(script *cases.Script) []*lane {
	var lanes []*lane
	for i, name := range script.Lanes() {
		l := &lane{name: name, loose: script.Loose, sent: map[item]int{}}
		if i > 0 {
			l.prefix = fmt.Sprint(i, "_")
		}
		for j := range script.Replies {
			if r := &script.Replies[j]; r.Lane == name {
				l.replies = append(l.replies, slices.Repeat([]*cases.Reply{r}, r.Count())...)
				l.byBody = l.byBody || r.LaneBy == "body"
			}
		}
		lanes = append(lanes, l)
	}
	return lanes
}

func (l *lane) String() string {
	if l.name == "" {
		return "the main lane"
	}
	return fmt.Sprintf("lane %q", l.name)
}

func (l *lane) record(r Request, q *query) {
	l.requests = append(l.requests, r)
	here := map[item]int{}
	for _, it := range q.items {
		if it.kind != toolResult {
			continue
		}
		if here[it]++; here[it] > l.sent[it] {
			l.sent[it]++
			l.results = append(l.results, it.text)
		}
	}
}

// next takes the reply to the request just recorded. A request that is refused takes none.
func (l *lane) next(q *query) (a *answer, refusal string) {
	reply := &closing
	switch {
	case len(l.replies) > 0:
		reply = l.replies[0]
	case !l.loose:
		refusal = "the script's replies ran out"
	case l.closings == maxClosings:
		refusal = fmt.Sprintf("the agent went on after %d closing replies", maxClosings)
	}
	if refusal = cmp.Or(q.fault, q.unpaired(), refusal, q.unfit(reply)); refusal != "" {
		l.problem = cmp.Or(l.problem, fmt.Sprintf("request %d of %s: %s", len(l.requests), l, refusal))
		return nil, refusal
	}
	if reply == &closing {
		l.closings++
	} else {
		l.replies = l.replies[1:]
	}
	a = &answer{Reply: *reply, serial: fmt.Sprint(l.prefix, len(l.requests)), model: q.model}
	a.Calls = slices.Clone(a.Calls)
	for i := range a.Calls {
		l.calls++
		a.Calls[i].ID = cmp.Or(a.Calls[i].ID, fmt.Sprint("call_", l.prefix, l.calls))
	}
	return a, ""
}

// verdict is the lane's problem at the end of the conversation, if it has one.
func (l *lane) verdict() string {
	left := 0
	for _, r := range l.replies {
		if !r.Optional {
			left++
		}
	}
	if l.problem != "" || l.loose || left == 0 {
		return l.problem
	}
	return fmt.Sprintf("replies left over in %s: %d, after %d requests", l, left, len(l.requests))
}

// finish is why the model stopped, in the words of Chat Completions.
func (a *answer) finish() string {
	if len(a.Calls) > 0 || slices.ContainsFunc(a.Deltas, hasCall) {
		return cmp.Or(a.Finish, "tool_calls")
	}
	return cmp.Or(a.Finish, "stop")
}

func (a *answer) tokens() cases.Usage { return *cmp.Or(a.Usage, &cases.Usage{Input: 1, Output: 1}) }

// hasText reports whether the answer has a text part. One with nothing else has an empty one.
func (a *answer) hasText() bool { return a.Text != "" || len(a.Calls) == 0 }
