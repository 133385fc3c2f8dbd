package model

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"taidiff/cases"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream; charset=utf-8"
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
	x := exchange{w: w, r: r, conn: r.Context().Value(connectionKey{}).(*connection)}
	session := x.conn.session
	if session == nil {
		http.Error(w, "no conversation is running", http.StatusServiceUnavailable)
		return
	}
	body, ok := x.readBody()
	if !ok {
		limit := fmt.Sprintf("a request's body passed the limit of %d MiB", maxBodyBytes>>20)
		session.recordLimit(limit)
		http.Error(w, limit, http.StatusRequestEntityTooLarge)
		return
	}
	request := Request{Method: r.Method, Path: r.RequestURI, Header: r.Header, Body: body}
	var builtIn *cases.Page
	if len(session.pagesFor(request.Path)) == 0 {
		if q := modelQuery(r, body); q != nil {
			request.Model = true
			x.reply(request, q)
			return
		}
		builtIn = startupPage(r, body)
	}
	page := session.page(request, builtIn)
	x.watched(Arrival{}, func() { x.send(page, pageType, nil) })
}

// readBody returns false if the body is too large.
func (x exchange) readBody() ([]byte, bool) {
	body, err := io.ReadAll(io.LimitReader(x.r.Body, maxBodyBytes+1))
	if err != nil {
		panic(http.ErrAbortHandler) // A request that broke off is not recorded.
	}
	if len(body) <= maxBodyBytes && strings.EqualFold(x.r.Header.Get("Content-Encoding"), "gzip") {
		body = gunzip(body)
	}
	return body, len(body) <= maxBodyBytes
}

// gunzip returns at most one byte more than maxBodyBytes. It returns data itself if that is not gzip.
func gunzip(data []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return data
	}
	plain, err := io.ReadAll(io.LimitReader(reader, maxBodyBytes+1))
	if err != nil {
		return data
	}
	return plain
}

// reply answers a model request, after any hold.
func (x exchange) reply(request Request, q *query) {
	a, refusal := x.conn.session.answer(request, q)
	if a == nil {
		a = &answer{Reply: cases.Reply{Status: http.StatusBadRequest, Error: refusal}}
	}
	if a.Hold != nil {
		x.conn.held.Store(true)
		x.conn.session.await(a.Hold, x.r.Context().Done())
	}
	x.watched(Arrival{Lane: q.lane, Reply: &a.Reply}, func() { x.sendAnswer(a, q) })
}

// sendAnswer sends an answer in the form that the request's API has for it.
func (x exchange) sendAnswer(a *answer, q *query) {
	page := a.Response()
	if a.Error != "" && !q.streamed {
		page.Status = cmp.Or(page.Status, http.StatusInternalServerError)
	}
	failed := page.Status >= http.StatusMultipleChoices
	contentType := jsonType
	if q.streamed && !failed {
		contentType = q.streamType
	}
	var events func(io.Writer)
	switch {
	case a.Body != nil || len(a.Raw) > 0: // The script gives the bytes itself.
	case failed || a.Error != "" && !q.streamed:
		page.Body = string(q.api.failure(page.Status, cmp.Or(a.Error, http.StatusText(page.Status), "Error")))
	case q.streamed:
		events = func(w io.Writer) {
			if a.Has(cases.SplitWrites) {
				w = &splitWriter{x: x}
			}
			q.api.stream(&stream{w: w, reply: &a.Reply}, a, q)
		}
	default:
		page.Body = string(q.api.whole(a))
		if a.endsEarly() {
			page.Body = page.Body[:len(page.Body)/2]
		}
	}
	x.send(page, contentType, events)
}

// send writes a response. Its body is the page's, or else what events writes.
func (x exchange) send(p cases.Page, contentType string, events func(io.Writer)) {
	x.interrupt(p, cases.Before)
	body := p.Bytes()
	// Without a length the body goes in chunks, and a client can tell that a dropped one lacks its end.
	if events == nil && len(p.Raw) == 0 && p.Drop == "" && p.Stall == "" {
		x.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	}
	x.writeHeader(p, contentType)
	if events != nil {
		buffer := bufio.NewWriterSize(x.w, 16<<10)
		events(buffer)
		buffer.Flush()
	}
	x.write(body)
	x.writeRaw(p)
	x.interrupt(p, cases.After)
}

// writeHeader sends the status and the headers. The page's own headers win, and an empty one removes a header.
func (x exchange) writeHeader(p cases.Page, contentType string) {
	header := x.w.Header()
	header.Set("Content-Type", contentType)
	status := http.StatusOK
	if p.Redirect != "" {
		header.Set("Location", p.Redirect)
		status = http.StatusFound
	}
	for name, value := range p.Headers {
		if value == "" {
			header[http.CanonicalHeaderKey(name)] = nil // Unlike Del, this also keeps net/http from adding its own.
		} else {
			header.Set(name, value)
		}
	}
	x.w.WriteHeader(cmp.Or(p.Status, status))
}

// writeRaw sends the page's raw chunks. An endless page repeats the last one until the exchange ends.
func (x exchange) writeRaw(p cases.Page) {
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
}

// splitWriter ends a write inside each wide character and each CRLF, until it has paused maxPauses times.
type splitWriter struct {
	x      exchange
	pauses int
}

func (s *splitWriter) Write(data []byte) (int, error) {
	start := 0
	for i, b := range data {
		if (b == '\r' || b >= 0xC0) && s.pauses < maxPauses {
			s.x.write(data[start : i+1])
			start = i + 1
			s.pauses++
			time.Sleep(writePause)
		}
	}
	s.x.write(data[start:])
	return len(data), nil
}

// write sends bytes at once. It ends the exchange if the client has left.
func (x exchange) write(data []byte) {
	_, _ = x.w.Write(data) // Some statuses allow no body, and Flush reports a lost client.
	if http.NewResponseController(x.w).Flush() != nil {
		panic(http.ErrAbortHandler)
	}
}

// interrupt stalls or drops the connection, if the page does so at this moment.
func (x exchange) interrupt(p cases.Page, moment string) {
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

// rawBytes replaces each escape such as {0xC3} by its byte.
func rawBytes(raw string) []byte {
	return byteEscape.ReplaceAllFunc([]byte(raw), func(escape []byte) []byte {
		n, _ := strconv.ParseUint(string(escape[3:5]), 16, 8)
		return []byte{byte(n)}
	})
}
