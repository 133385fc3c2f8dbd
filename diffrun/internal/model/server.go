// Package model is the scripted model server. It serves a script's replies and pages on loopback, in the APIs of
// OpenAI, Anthropic, Gemini and Ollama, and records what it was sent.
//
// A response depends only on the script and on the requests so far, never on the time or on chance, so two sides that
// send the same bytes get the same bytes.
package model

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"taidiff/cases"
)

const (
	lowestPort     = 10_000 // five digits, so that a URL's length is the same in every run
	listenTries    = 50
	maxConnections = 512
	releaseGrace   = time.Second // the longest wait for a client to take a released reply
)

// Server serves one script at a time, always at the same URL.
type Server struct {
	url  string
	http *http.Server

	mu      sync.Mutex
	session *Session
	conns   map[net.Conn]*connection
}

// connection belongs to the session that was being served when it was accepted, if there was one.
type connection struct {
	session *Session
	held    atomic.Bool // Its reply has had to wait for a hold.
	closed  chan struct{}
}

type connectionKey struct{}

// Listen starts a server on 127.0.0.1. It answers 503 whenever no script is being served.
func Listen() (*Server, error) {
	listener, err := listen()
	if err != nil {
		return nil, fmt.Errorf("start the scripted model server on 127.0.0.1: %w", err)
	}
	s := &Server{url: "http://" + listener.Addr().String(), conns: map[net.Conn]*connection{}}
	s.http = &http.Server{
		Handler:     http.HandlerFunc(handle),
		ConnContext: s.accept,
		ConnState:   s.forgetClosed,
		ErrorLog:    log.New(io.Discard, "", 0),
	}
	// Clients resend in silence on a reused connection that was dropped, which would make request counts vary.
	s.http.SetKeepAlivesEnabled(false)
	go func() { _ = s.http.Serve(listener) }() // It ends only on Close.
	return s, nil
}

// listen opens a port that is not below lowestPort. It takes the system's choice if that is high enough.
func listen() (net.Listener, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil || listener.Addr().(*net.TCPAddr).Port >= lowestPort {
		return listener, err
	}
	listener.Close()
	for range listenTries {
		port := lowestPort + rand.N(1<<16-lowestPort)
		listener, err = net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			break
		}
	}
	return listener, err
}

// URL returns the server's origin, such as http://127.0.0.1:40000.
func (s *Server) URL() string { return s.url }

// Close stops the server, and finishes its session.
func (s *Server) Close() error {
	s.setSession(nil)
	return s.http.Close()
}

// Serve starts to serve a valid, expanded script, which it does not change. It finishes the previous session.
func (s *Server) Serve(script *cases.Script) *Session {
	session := newSession(s, script)
	s.setSession(session)
	return session
}

func (s *Server) setSession(next *Session) {
	s.mu.Lock()
	last := s.session
	s.session = next
	s.mu.Unlock()
	if last != nil {
		last.Finish()
	}
}

func (s *Server) accept(ctx context.Context, conn net.Conn) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &connection{session: s.session, closed: make(chan struct{})}
	s.conns[conn] = c
	if len(s.conns) > maxConnections {
		conn.Close()
		if c.session != nil {
			c.session.recordLimit(fmt.Sprintf("more than %d connections were open at once", maxConnections))
		}
	}
	return context.WithValue(ctx, connectionKey{}, c)
}

func (s *Server) forgetClosed(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.conns[conn].closed)
		delete(s.conns, conn)
	}
}

// closeConnections closes a finished session's connections, once those that were held have had their replies.
func (s *Server) closeConnections(session *Session) {
	open := map[net.Conn]*connection{}
	s.mu.Lock()
	if s.session == session {
		s.session = nil
	}
	for conn, c := range s.conns {
		if c.session == session {
			open[conn] = c
		}
	}
	s.mu.Unlock()
	grace, cancel := context.WithTimeout(context.Background(), releaseGrace)
	defer cancel()
	for conn, c := range open {
		if c.held.Load() {
			select {
			case <-c.closed:
			case <-grace.Done():
			}
		}
		conn.Close()
	}
}
