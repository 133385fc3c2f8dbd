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

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxBodyBytes = 64 << 20

// httpClient follows no redirect. It never reuses a connection, since net/http may
// send a request again, unasked, when a reused one fails.
var httpClient = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// exchange posts a body, or gets if it is empty, and reads the reply. The timeout, in real seconds, covers both.
func exchange[T any](ctx context.Context, url, apiKey, body string, timeout int, read func(io.Reader) (T, error)) (none T, _ error) {
	late := &ChatError{Message: fmt.Sprintf("no complete reply within %d s", timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout)*time.Second, late)
	defer cancel()
	method, header := http.MethodGet, http.Header{"Accept": {"application/json"}, "Accept-Encoding": {"identity"}, "User-Agent": {"tai"}}
	if body != "" {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "text/event-stream")
	}
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return none, err
	}
	request.Header = header
	if apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+apiKey)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		if ctx.Err() != nil {
			return none, context.Cause(ctx)
		}
		return none, &ChatError{Message: "no reply from " + url + ": " + describe(err), Transient: true}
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
	return none, refusal(response.StatusCode, response.Header.Get("Retry-After"), py.DecodeReplace(content))
}

func describe(cause error) string {
	if errors.Is(cause, syscall.ECONNREFUSED) {
		return "connection refused"
	}
	if _, ok := errors.AsType[*net.DNSError](cause); ok {
		return "host not found"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return "its certificate is not trusted"
	}
	return "the connection failed"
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

func refusal(status int, retryAfter, raw string) *ChatError {
	body, _ := text.LoadJSON(raw) // If it is not JSON, raw is the message.
	message, code := describeError(body, raw)
	if message != "" {
		message = ": " + message
	}
	return &ChatError{
		Message:    fmt.Sprintf("HTTP %d%s", status, message),
		Transient:  status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
		Status:     status,
		Code:       code,
		RetryAfter: retryAfter,
	}
}
