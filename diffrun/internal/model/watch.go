package model

import (
	"context"
	"net/http"

	"taidiff/cases"
)

// Arrival is a request that is about to be answered.
type Arrival struct {
	Lane string
	// Reply is what a model request gets. It is nil for any other request.
	Reply *cases.Reply
}

// A Watcher is told of each request before it is answered, and its answer waits until the Watcher returns.
// The function that it returns is called once the answer is sent or cut. ctx ends when the client leaves.
// Calls may overlap. Sending a reply's signal is the Watcher's job; the server then cuts the connection.
type Watcher func(ctx context.Context, arrival Arrival) (answered func())

// Watch sets the session's watcher.
func (s *Session) Watch(w Watcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watcher = w
}

// watched tells the watcher of a request, and calls send to answer it.
func (x exchange) watched(arrival Arrival, send func()) {
	session := x.conn.session
	session.mu.Lock()
	watcher := session.watcher
	session.mu.Unlock()
	if watcher != nil {
		answered := watcher(x.r.Context(), arrival)
		defer answered()
	}
	if arrival.Reply != nil && arrival.Reply.Signal != "" {
		panic(http.ErrAbortHandler)
	}
	send()
}
