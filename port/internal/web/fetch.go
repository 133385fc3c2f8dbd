// Package web fetches pages and reads them.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/urlparse"
)

// MaxPageBytes is how much of a page is read.
const MaxPageBytes = 2 << 20

const (
	defaultTimeout = 30
	maxRedirects   = 10
	punctuation    = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

var (
	redirects = []int{301, 302, 303, 307, 308}
	// transport is used without an http.Client, which would parse each Location by rules of its own.
	// It decompresses nothing, since each request sets Accept-Encoding.
	transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
)

// Page is a reply with a status of 2xx.
type Page struct {
	URL, ContentType string
	Body             []byte
	Cut              bool
}

// StatusError is a reply that is neither a page nor a redirect.
type StatusError struct {
	Status int
	Reason string
}

func (e StatusError) Error() string { return fmt.Sprintf("HTTP Error %d: %s", e.Status, e.Reason) }

// Web makes GET requests within limits of time and size, and words their failures as urllib does.
type Web struct{ timeout int }

// New takes the time limit from the host's environment.
func New(h *host.Host) (*Web, error) {
	timeout, err := h.Setting("TAI_WEB_TIMEOUT", defaultTimeout)
	return &Web{timeout}, err
}

// Get fetches a normalised URL. allow may refuse a redirect to another origin.
func (w *Web) Get(ctx context.Context, url string, allow func(url string) error) (Page, error) {
	for range maxRedirects + 1 {
		page, location, err := w.request(ctx, url)
		if location == "" {
			return page, err
		}
		target, err := text.NormalizeURL(location, url)
		if err != nil {
			return Page{}, fmt.Errorf("the page redirects to %s, but %w", py.Repr(location), err)
		}
		from, fromErr := text.URLOrigin(url)
		to, toErr := text.URLOrigin(target)
		err = errors.Join(fromErr, toErr)
		if err == nil && from != to {
			err = allow(target)
		}
		if err != nil {
			return Page{}, err
		}
		url = target
	}
	return Page{}, fmt.Errorf("more than %d redirects", maxRedirects)
}

// request gives the page, or where it has moved to.
func (w *Web) request(ctx context.Context, url string) (page Page, location string, err error) {
	late := fmt.Errorf("no complete page within %d s", w.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(w.timeout)*time.Second, late)
	defer cancel()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return Page{}, "", err
	}
	request.Header = http.Header{
		"Accept":          {"text/html, application/json, text/*;q=0.9, */*;q=0.1"},
		"Accept-Encoding": {"identity"},
		"User-Agent":      {"tai"},
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return Page{}, "", errors.New(describe(err))
	}
	defer response.Body.Close()
	location = response.Header.Get("Location")
	if location != "" && slices.Contains(redirects, response.StatusCode) {
		return Page{}, urlparse.QuoteBytes([]byte(location), punctuation), nil
	}
	if response.StatusCode/100 != 2 {
		_, reason, _ := strings.Cut(response.Status, " ")
		return Page{}, "", StatusError{response.StatusCode, py.Strip(latin1(reason))}
	}
	page, err = read(response, url)
	return page, "", err
}

func read(response *http.Response, url string) (Page, error) {
	if encoding := latin1(response.Header.Get("Content-Encoding")); encoding != "" && py.Lower(encoding) != "identity" {
		return Page{}, fmt.Errorf("the page is compressed with %s, which was not asked for", py.Repr(encoding))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxPageBytes+1))
	if err != nil {
		return Page{}, errors.New("the connection broke off before the end of the page")
	}
	return Page{
		url,
		latin1(response.Header.Get("Content-Type")),
		body[:min(len(body), MaxPageBytes)],
		len(body) > MaxPageBytes,
	}, nil
}

// describe follows urllib, which wraps a failure to connect but not one to read the reply.
func describe(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "<urlopen error [Errno -2] Name or service not known>"
		}
		return "<urlopen error [Errno -3] Temporary failure in name resolution>"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the server's certificate is not trusted"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "read" {
			return py.OSError(errno).Message
		}
		return "<urlopen error " + py.OSError(errno).Message + ">"
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "Remote end closed connection without response"
	}
	return "the server does not speak the URL's protocol"
}

// latin1 decodes a header as Python's http.client does.
func latin1(header string) string {
	return decodeBytes([]byte(header), func(b byte) rune { return rune(b) })
}
