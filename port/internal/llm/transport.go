package llm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"taidiff/port/py"
)

const (
	maxBodyBytes       = 64 << 20
	maxHeaderLineBytes = 1 << 16 // as in Python's http.client
)

// transport is used without an http.Client, which would fail on a Location that it cannot parse, although no redirect
// is followed. It never reuses a connection, since net/http may send a request again when a reused one fails.
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

// exchange posts a body, or gets if it is empty, and reads the reply. The timeout, in real seconds, covers both.
func exchange[T any](
	ctx context.Context, to Endpoint, path, body string, timeout int, read func(io.Reader) (T, error),
) (T, error) {
	var none T
	late := &ChatError{Message: fmt.Sprintf("no complete reply within %d s", timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout)*time.Second, late)
	defer cancel()
	response, err := to.open(ctx, path, body)
	if err != nil {
		return none, err
	}
	defer response.Body.Close()
	pieces := &bodyReader{ctx: ctx, body: response.Body}
	if response.StatusCode == http.StatusOK {
		return read(pieces)
	}
	content, err := io.ReadAll(pieces)
	if err != nil {
		return none, err
	}
	return none, statusError(response.StatusCode, response.Header, py.DecodeReplace(content))
}

// open sends a request and waits for the headers of its reply.
func (e Endpoint) open(ctx context.Context, path, body string) (*http.Response, error) {
	method := http.MethodGet
	header := http.Header{"Accept": {"application/json"}, "Accept-Encoding": {"identity"}, "User-Agent": {"tai"}}
	if body != "" {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "text/event-stream")
	}
	if e.apiKey != "" {
		header.Set("Authorization", "Bearer "+e.apiKey)
	}
	request, err := http.NewRequestWithContext(ctx, method, e.BaseURL+path+e.query, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := transport.RoundTrip(request)
	if err == nil && hasLongLine(response.Header) {
		response.Body.Close()
		err = errors.New("a header is too long")
	}
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, connectionError(e.BaseURL+path, err)
}

func hasLongLine(header http.Header) bool {
	for name, values := range header {
		for _, value := range values {
			if len(name)+len(value)+len(": \r\n") > maxHeaderLineBytes {
				return true
			}
		}
	}
	return false
}

func connectionError(url string, cause error) *ChatError {
	_, unknownHost := errors.AsType[*net.DNSError](cause)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](cause)
	reason := "the connection failed"
	switch {
	case errors.Is(cause, syscall.ECONNREFUSED):
		reason = "connection refused"
	case unknownHost:
		reason = "host not found"
	case untrusted:
		reason = "its certificate is not trusted"
	}
	return &ChatError{Message: "no reply from " + url + ": " + reason, Transient: !untrusted}
}

// bodyReader takes a broken connection for the end of the body: what came may be a whole reply.
type bodyReader struct {
	ctx  context.Context
	body io.Reader
	size int
}

func (r *bodyReader) Read(piece []byte) (int, error) {
	n, err := r.body.Read(piece)
	r.size += n
	switch {
	case r.size > maxBodyBytes:
		return 0, &ChatError{Message: fmt.Sprintf("the reply is larger than %d bytes", maxBodyBytes)}
	case err == nil:
		return n, nil
	case r.ctx.Err() != nil:
		return n, context.Cause(r.ctx)
	}
	return n, io.EOF
}
