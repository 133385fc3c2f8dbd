package model

import (
	"cmp"
	"fmt"
	"slices"

	"taidiff/cases"
)

// closingReply is what the model of a loose script says after a lane's last reply.
var closingReply = cases.Reply{Text: "Done."}

// lane is one agent's replies and requests.
type lane struct {
	name     string // is empty for the main lane
	idPrefix string // sets this lane's ids apart
	byBody   bool   // The name may stand anywhere in a request, not only in the first user message.
	loose    bool

	replies  []*cases.Reply // those not yet served, one for each request
	closings int            // how often closingReply was served
	calls    int            // how many tool calls were served

	requests []Request
	results  []string
	sent     map[item]int // the most times that one request has held each result
	problem  string       // the first, since the others follow from it
}

func newLanes(script *cases.Script) []*lane {
	var lanes []*lane
	for i, name := range script.Lanes() {
		l := &lane{name: name, loose: script.Loose, sent: map[item]int{}}
		if i > 0 {
			l.idPrefix = fmt.Sprint(i, "_")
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

// record keeps a request, and those of its tool results that no earlier request held.
func (l *lane) record(r Request, q *query) {
	l.requests = append(l.requests, r)
	inRequest := map[item]int{}
	for _, it := range q.items {
		if it.kind != toolResult {
			continue
		}
		inRequest[it]++
		if inRequest[it] > l.sent[it] {
			l.sent[it]++
			l.results = append(l.results, it.text)
		}
	}
}

// next takes the reply to the request just recorded. A request that is refused takes none.
func (l *lane) next(q *query) (a *answer, refusal string) {
	reply := &closingReply
	switch {
	case len(l.replies) > 0:
		reply = l.replies[0]
	case !l.loose:
		refusal = "the script's replies ran out"
	case l.closings == maxClosings:
		refusal = fmt.Sprintf("the agent went on after %d closing replies", maxClosings)
	}
	refusal = cmp.Or(q.defect, q.whyUnpaired(), refusal, q.whyUnfit(reply))
	if refusal != "" {
		l.problem = cmp.Or(l.problem, fmt.Sprintf("request %d of %s: %s", len(l.requests), l, refusal))
		return nil, refusal
	}
	if reply == &closingReply {
		l.closings++
	} else {
		l.replies = l.replies[1:]
	}
	return l.newAnswer(reply, q), ""
}

// newAnswer gives ids to a reply and to its calls.
func (l *lane) newAnswer(reply *cases.Reply, q *query) *answer {
	a := &answer{Reply: *reply, serial: fmt.Sprint(l.idPrefix, len(l.requests)), model: q.model}
	a.Calls = slices.Clone(a.Calls)
	for i := range a.Calls {
		l.calls++
		a.Calls[i].ID = cmp.Or(a.Calls[i].ID, fmt.Sprint("call_", l.idPrefix, l.calls))
	}
	if a.Has(cases.Overflow) {
		a.Error = q.api.overflow
	}
	if q.api.adapt != nil {
		q.api.adapt(a)
	}
	return a
}

// finalProblem is the lane's problem at the end of the conversation, if it has one.
func (l *lane) finalProblem() string {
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
