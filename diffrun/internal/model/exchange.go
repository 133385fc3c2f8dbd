package model

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"taidiff/cases"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream; charset=utf-8"
	pageType   = "text/html; charset=utf-8"

	// Each raw write is an HTTP chunk of its own. A pause also keeps it from a client that reads across chunks.
	writePause   = time.Millisecond
	maxPauses    = 200 // in one response
	endlessPause = 10 * time.Millisecond
)

var byteEscape = regexp.MustCompile(`\{0x[[:xdigit:]]{2}\}`)

// exchange is one request and its response.
type exchange struct {
	w    http.ResponseWriter
	r    *http.Request
	conn *connection
}

func handle(w http.ResponseWriter, r *http.Request) {
	w.Header()["Date"] = nil
	x := exchange{w, r, r.Context().Value(connectionKey{}).(*connection)}
	session := x.conn.session
	if session == nil {
		http.Error(w, "no conversation is running", http.StatusServiceUnavailable)
		return
	}
	body, ok := x.readBody()
	if !ok {
		limit := fmt.Sprintf("a request's body passed the limit of %d MiB", maxBodyBytes>>20)
		session.exceed(limit)
		http.Error(w, limit, http.StatusRequestEntityTooLarge)
		return
	}
	request := Request{Method: r.Method, Path: r.RequestURI, Header: r.Header, Body: body}
	for _, api := range apis {
		if r.Method == http.MethodPost && strings.HasSuffix(strings.TrimSuffix(r.URL.Path, "/"), api.suffix) {
			request.Model = true
			x.reply(request, readQuery(api, body))
			return
		}
	}
	x.send(session.page(request), pageType, nil)
}

// readBody returns false if the body is too large. One that is not the gzip it claims to be is kept as it came.
func (x exchange) readBody() ([]byte, bool) {
	body, err := io.ReadAll(io.LimitReader(x.r.Body, maxBodyBytes+1))
	if err != nil {
		panic(http.ErrAbortHandler) // half a request is none
	}
	if len(body) <= maxBodyBytes && strings.EqualFold(x.r.Header.Get("Content-Encoding"), "gzip") {
		if zipped, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			if plain, err := io.ReadAll(io.LimitReader(zipped, maxBodyBytes+1)); err == nil {
				body = plain
			}
		}
	}
	return body, len(body) <= maxBodyBytes
}

func (x exchange) reply(request Request, q *query) {
	a, refusal := x.conn.session.answer(request, q)
	if a == nil {
		a = &answer{Reply: cases.Reply{Status: http.StatusBadRequest, Error: refusal}}
	}
	if a.Hold != nil {
		x.conn.held.Store(true)
		x.conn.session.await(a.Hold, x.r.Context().Done())
	}
	page := a.Response()
	if a.Error != "" && !q.streamed {
		page.Status = cmp.Or(page.Status, http.StatusInternalServerError)
	}
	failed, contentType := page.Status >= http.StatusMultipleChoices, jsonType
	if q.streamed && !failed {
		contentType = streamType
	}
	var events func(io.Writer)
	switch {
	case a.Body != nil || len(a.Raw) > 0:
	case failed || a.Error != "" && !q.streamed:
		page.Body = string(q.api.failure(page.Status, cmp.Or(a.Error, http.StatusText(page.Status), "Error")))
	case q.streamed:
		events = func(w io.Writer) { q.api.stream(&stream{w: w}, a, q) }
	default:
		if page.Body = string(q.api.whole(a)); a.brokenOff() {
			page.Body = page.Body[:len(page.Body)/2]
		}
	}
	x.send(page, contentType, events)
}

// send writes a response. Its body is the page's, or else what events writes.
func (x exchange) send(p cases.Page, contentType string, events func(io.Writer)) {
	x.cut(p, cases.Before)
	header, body, status := x.w.Header(), p.Bytes(), http.StatusOK
	header.Set("Content-Type", contentType)
	if p.Redirect != "" {
		header.Set("Location", p.Redirect)
		status = http.StatusFound
	}
	// Without a length the body goes in chunks, and a client can tell that a dropped one lacks its end.
	if events == nil && len(p.Raw) == 0 && p.Drop+p.Stall == "" {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	for name, value := range p.Headers {
		if header.Set(name, value); value == "" {
			header[http.CanonicalHeaderKey(name)] = nil
		}
	}
	x.w.WriteHeader(cmp.Or(p.Status, status))
	if events != nil {
		buffer := bufio.NewWriterSize(x.w, 16<<10)
		events(buffer)
		buffer.Flush()
	}
	x.write(body)
	for i, raw := range p.Raw {
		if 0 < i && i <= maxPauses {
			time.Sleep(writePause)
		}
		x.write(rawBytes(raw))
	}
	for p.Endless {
		x.pause(time.After(endlessPause))
		x.write(rawBytes(p.Raw[len(p.Raw)-1]))
	}
	x.cut(p, cases.After)
}

// write sends bytes at once. It ends the exchange if the client has left.
func (x exchange) write(data []byte) {
	_, _ = x.w.Write(data) // some statuses allow no body, and Flush tells of a lost client
	if http.NewResponseController(x.w).Flush() != nil {
		panic(http.ErrAbortHandler)
	}
}

// cut stalls or drops the connection, if the page does so at this moment.
func (x exchange) cut(p cases.Page, moment string) {
	if p.Stall == moment {
		x.pause(nil)
	}
	if p.Drop == moment {
		panic(http.ErrAbortHandler)
	}
}

// pause waits for a time, or for ever. It ends the exchange if the client leaves or the conversation ends first.
func (x exchange) pause(until <-chan time.Time) {
	select {
	case <-until:
		return
	case <-x.r.Context().Done():
	case <-x.conn.session.done:
	}
	panic(http.ErrAbortHandler)
}

func rawBytes(raw string) []byte {
	return byteEscape.ReplaceAllFunc([]byte(raw), func(escape []byte) []byte {
		n, _ := strconv.ParseUint(string(escape[3:5]), 16, 8)
		return []byte{byte(n)}
	})
}

// unescape lets a script write a page's path with or without percent escapes.
func unescape(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}
