package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"taidiff/diffrun/internal/credential"
	"taidiff/diffrun/internal/model"
)

// maxTrafficBytes bounds the responses of one capture, and each request.
const maxTrafficBytes = 64 << 20

var errTooMuch = fmt.Errorf("the traffic passed the limit of %d MiB; capture a shorter run", maxTrafficBytes>>20)

// An exchange is one request and what came back.
type exchange struct {
	path     string
	forModel bool
	// userText is the last user message of a model request, and userTexts is how many it has.
	userText  string
	userTexts int

	status int // 0 if no response came
	header http.Header
	chunks [][]byte
	cut    bool // the response broke off
}

// traffic is all that went through a proxy.
type traffic struct {
	exchanges []*exchange // in the order of their requests
	secrets   []string
	bytes     int
	failure   error // the last reason why the upstream gave no response
}

// check refuses traffic that makes no script.
func (t *traffic) check() error {
	if t.bytes > maxTrafficBytes {
		return errTooMuch
	}
	for _, x := range t.exchanges {
		if x.forModel && x.status != 0 {
			return nil
		}
	}
	if t.failure != nil {
		return fmt.Errorf("the upstream gave no response, so nothing was written: %w", t.failure)
	}
	return errors.New("the agent sent no model request, so nothing was written; " +
		"it must read a variable such as OPENAI_BASE_URL, or take {url} in an argument")
}

// A proxy passes requests on from loopback to the upstream, and records the responses.
type proxy struct {
	url      string
	upstream *url.URL
	server   *http.Server
	handlers sync.RWMutex // Each running handler holds it for reading.

	mu      sync.Mutex
	traffic traffic
}

func startProxy(upstream *url.URL) (*proxy, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the proxy on 127.0.0.1: %w", err)
	}
	p := &proxy{url: "http://" + listener.Addr().String(), upstream: upstream}
	p.server = &http.Server{Handler: p, ErrorLog: log.New(io.Discard, "", 0)}
	p.server.SetKeepAlivesEnabled(false)         // As on the scripted server, so that clients retry alike.
	go func() { _ = p.server.Serve(listener) }() // It ends only on Close.
	return p, nil
}

// stop ends the proxy, and returns its record.
func (p *proxy) stop() traffic {
	_ = p.server.Close() // Only the listener's error is returned, and it has done its work.
	p.handlers.Lock()
	defer p.handlers.Unlock()
	return p.traffic
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.handlers.RLock()
	defer p.handlers.RUnlock()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxTrafficBytes))
	if err != nil {
		http.Error(w, "diffrun capture: "+err.Error(), http.StatusBadRequest)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	x := p.begin(r, body)
	forward := httputil.ReverseProxy{
		Rewrite:       p.rewrite,
		FlushInterval: -1,
		ErrorLog:      p.server.ErrorLog,
		ModifyResponse: func(response *http.Response) error {
			x.status = response.StatusCode
			x.header = response.Header.Clone()
			response.Body = &recordedBody{ReadCloser: response.Body, proxy: p, exchange: x}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.traffic.failure = err
			panic(http.ErrAbortHandler) // The agent loses its connection, as it would have without the proxy.
		},
	}
	forward.ServeHTTP(w, r)
}

// begin records a request, and the credentials in it.
func (p *proxy) begin(r *http.Request, body []byte) *exchange {
	texts, forModel := model.UserTexts(r, body)
	x := &exchange{path: r.URL.Path, forModel: forModel, userTexts: len(texts)}
	if len(texts) > 0 {
		x.userText = texts[len(texts)-1]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t := &p.traffic
	t.exchanges = append(t.exchanges, x)
	for name, values := range r.Header {
		for _, value := range values {
			_, secret := credential.Split(name, value)
			t.secrets = append(t.secrets, secret)
		}
	}
	credential.ReplaceInQuery("?"+r.URL.RawQuery+"&"+p.upstream.RawQuery, func(secret string) string {
		t.secrets = append(t.secrets, secret)
		return secret
	})
	return x
}

func (p *proxy) rewrite(r *httputil.ProxyRequest) {
	// An OpenAI client's base URL holds the version, so the upstream's path stands for the /v1 that the client was given.
	// An Anthropic client adds /v1 to its base URL.
	base := strings.TrimSuffix(p.upstream.Path, "/")
	addsVersion := r.In.Header.Get("Anthropic-Version") != ""
	if rest, ok := strings.CutPrefix(r.Out.URL.Path, "/v1/"); ok && base != "" && (!addsVersion || strings.HasSuffix(base, "/v1")) {
		r.Out.URL.Path = "/" + rest
	}
	r.SetURL(p.upstream)
	r.Out.Header.Del("Accept-Encoding") // The transport then asks for gzip itself, and undoes it.
}

// A recordedBody keeps each read of a response as a chunk.
type recordedBody struct {
	io.ReadCloser
	proxy    *proxy
	exchange *exchange
}

func (b *recordedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.proxy.mu.Lock()
	defer b.proxy.mu.Unlock()
	b.proxy.traffic.bytes += n
	if n > 0 && b.proxy.traffic.bytes <= maxTrafficBytes {
		b.exchange.chunks = append(b.exchange.chunks, bytes.Clone(buffer[:n]))
	}
	// An agent that leaves once it has read enough has seen no cut.
	b.exchange.cut = err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled)
	return n, err
}
