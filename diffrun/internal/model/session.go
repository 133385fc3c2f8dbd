package model

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"taidiff/cases"
)

// These limits hold memory down when an agent loops for ever. docs/scripts.md states them.
const (
	maxBodyBytes   = 32 << 20
	maxRecordBytes = 256 << 20
	maxRequests    = 20_000
	maxClosings    = 100 // in each lane of a loose script
)

// Record is what one side sent during a conversation.
type Record struct {
	// Requests holds the main lane's, then each other lane's in the script's order, then those for pages.
	// In a script with lanes, where agents race for pages, the last are sorted by path.
	Requests []Request
	// Results holds each tool result once, lane by lane, in the order in which they were first sent.
	Results []string
	// Problems says how the side failed to follow the script. Any of them fails the conversation.
	Problems []string
}

// Request is one HTTP request.
type Request struct {
	Lane         string // empty for the main lane and for pages
	Model        bool   // it was for the model, not for a page
	Method, Path string // Path has the query too
	Header       http.Header
	Body         []byte // after gzip is undone
}

// Session is one side's run through a script.
type Session struct {
	script *cases.Script
	done   chan struct{}
	finish func() Record

	mu            sync.Mutex
	watcher       Watcher
	arrived       chan struct{} // closed and replaced at each model request
	lanes         []*lane
	responses     map[string]response // by id, for previous_response_id
	conversations map[string]response // the last whole response in each conversation that the server holds
	pages         []Request
	unknownPost   string         // the path of the first POST that got a 404
	visits        map[string]int // by the path of the page
	requestCount  int
	requestBytes  int
	passedLimit   string // the first limit that was passed
}

// response is what a later request may refer to in place of repeating the history.
type response struct {
	lane  *lane
	calls []cases.Call
}

func newSession(server *Server, script *cases.Script) *Session {
	s := &Session{
		script:        script,
		lanes:         newLanes(script),
		done:          make(chan struct{}),
		arrived:       make(chan struct{}),
		responses:     map[string]response{},
		conversations: map[string]response{},
		visits:        map[string]int{},
	}
	s.finish = sync.OnceValue(func() Record {
		record := s.end()
		server.closeConnections(s)
		return record
	})
	return s
}

// Finish releases held replies, closes open connections and returns the record. Later calls return the same.
func (s *Session) Finish() Record { return s.finish() }

func (s *Session) end() (r Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.done)
	for _, l := range s.lanes {
		r.Requests = append(r.Requests, l.requests...)
		r.Results = append(r.Results, l.results...)
		if problem := l.finalProblem(); problem != "" {
			r.Problems = append(r.Problems, problem)
		}
	}
	if s.passedLimit != "" {
		r.Problems = []string{s.passedLimit}
	} else if len(r.Requests) == 0 {
		r.Problems = []string{"no model request was sent"}
		if s.unknownPost != "" {
			r.Problems[0] += fmt.Sprintf("; the server knows no API at %.200s", s.unknownPost)
		}
	}
	if len(s.lanes) > 1 {
		slices.SortStableFunc(s.pages, func(a, b Request) int { return strings.Compare(a.Path, b.Path) })
	}
	r.Requests = append(r.Requests, s.pages...)
	return r
}

// recordLimit notes that a limit was passed, unless another was passed before.
func (s *Session) recordLimit(limit string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.passedLimit == "" {
		s.passedLimit = limit
	}
}

// admit counts a request against the limits, and says why it is turned away, if it is. The caller holds the lock.
func (s *Session) admit(r *Request) (refusal string) {
	select {
	case <-s.done:
		return "the conversation has ended"
	default:
	}
	s.requestCount++
	s.requestBytes += len(r.Path) + len(r.Body)
	for name, values := range r.Header {
		s.requestBytes += len(name) + len(strings.Join(values, ""))
	}
	if s.passedLimit == "" && (s.requestCount > maxRequests || s.requestBytes > maxRecordBytes) {
		s.passedLimit = fmt.Sprintf("the requests passed the limit of %d, or of %d MiB in all",
			maxRequests, maxRecordBytes>>20)
	}
	return s.passedLimit
}

// answer records a model request and returns its reply, or else why it gets a 400.
func (s *Session) answer(r Request, q *query) (a *answer, refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.admit(&r); refusal != "" {
		return nil, refusal
	}
	l := s.resume(q)
	r.Lane = l.name
	q.lane = l.name
	l.record(r, q)
	close(s.arrived)
	s.arrived = make(chan struct{})
	a, refusal = l.next(q)
	if a != nil {
		s.responses[responseID(a)] = response{lane: l, calls: a.Calls}
		if q.conversation != "" && a.isWhole() {
			s.conversations[q.conversation] = s.responses[responseID(a)]
		}
	}
	return a, refusal
}

// resume returns a request's lane. If the request leaves its history to the server, it gets the calls that are open.
func (s *Session) resume(q *query) *lane {
	var earlier response
	var known bool
	switch {
	case q.previous != "":
		earlier, known = s.responses[q.previous]
		q.historyUnknown = !known && s.spellsOut(q.previous)
		if !known && !q.historyUnknown {
			q.defect = fmt.Sprintf("previous_response_id %q names no earlier response", q.previous)
		}
	case q.conversation != "":
		earlier, known = s.conversations[q.conversation]
		q.historyUnknown = !known
	}
	if !known {
		return s.laneOf(q)
	}
	q.continueFrom(earlier.calls)
	return earlier.lane
}

// spellsOut reports whether an id is in a response that the script gives byte for byte, as a captured one does.
func (s *Session) spellsOut(id string) bool {
	return slices.ContainsFunc(s.script.Replies, func(r cases.Reply) bool {
		return strings.Contains(strings.Join(r.Raw, "")+r.Response().Body, `"`+id+`"`)
	})
}

// laneOf returns the lane with the longest name that a request holds, or else the main lane.
func (s *Session) laneOf(q *query) *lane {
	best := s.lanes[0]
	first := q.firstUserText()
	for _, l := range s.lanes[1:] {
		if len(l.name) > len(best.name) && (strings.Contains(first, l.name) || l.byBody && q.holds(l.name)) {
			best = l
		}
	}
	return best
}

// await returns when a hold is over: its request has come, the conversation has ended, or the client has left.
func (s *Session) await(hold *cases.Hold, clientLeft <-chan struct{}) {
	for {
		s.mu.Lock()
		arrived := s.arrived
		over := slices.ContainsFunc(s.lanes, func(l *lane) bool {
			return l.name == hold.Lane && len(l.requests) >= hold.Request
		})
		s.mu.Unlock()
		if over {
			return
		}
		select {
		case <-arrived:
		case <-s.done:
			return
		case <-clientLeft:
			return
		}
	}
}

// page records a request that is not for the model, and returns its response. That is builtIn if it is not nil.
func (s *Session) page(r Request, builtIn *cases.Page) cases.Page {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.admit(&r); refusal != "" {
		return cases.Page{Status: http.StatusBadRequest, Body: refusal}
	}
	s.pages = append(s.pages, r)
	if builtIn != nil {
		return *builtIn
	}
	series := s.pagesFor(r.Path)
	if len(series) == 0 {
		if s.unknownPost == "" && r.Method == http.MethodPost {
			s.unknownPost, _, _ = strings.Cut(r.Path, "?") // The query may hold a key.
		}
		return cases.Page{Status: http.StatusNotFound, Body: "not found\n"}
	}
	// Each visit gets the next page of the series, and the last page repeats.
	path := series[0].Path
	s.visits[path]++
	return series[min(s.visits[path], len(series))-1]
}

// pagesFor returns the script's pages with a request's path and query, or else those with its path alone.
func (s *Session) pagesFor(target string) []cases.Page {
	if series := s.pagesAt(target); len(series) > 0 {
		return series
	}
	withoutQuery, _, _ := strings.Cut(target, "?")
	return s.pagesAt(withoutQuery)
}

// pagesAt returns the script's pages with a path, which the script may write with or without percent escapes.
func (s *Session) pagesAt(path string) []cases.Page {
	var series []cases.Page
	for _, page := range s.script.Pages {
		if unescape(page.Path) == unescape(path) {
			series = append(series, page)
		}
	}
	return series
}

func unescape(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}
