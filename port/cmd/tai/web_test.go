package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// fetchingModel takes each word of the prompt for a URL to fetch, or else for a query, and answers with the results.
func fetchingModel(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var results, calls []string
	for _, message := range request.Messages {
		if message.Role == "tool" {
			results = append(results, message.Content)
		}
	}
	for i, word := range strings.Fields(request.Messages[1].Content) {
		name, key := "web_search", "query"
		if strings.HasPrefix(word, "http") {
			name, key = "web_fetch", "url"
		}
		calls = append(calls, fmt.Sprintf(`{"index": %d, "function": {"name": %q, "arguments": {%q: %q}}}`, i, name, key, word))
	}
	delta := `{"tool_calls": [` + strings.Join(calls, ", ") + `]}`
	if results != nil {
		delta = fmt.Sprintf(`{"content": %q}`, strings.Join(results, "\n"))
	}
	fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s}]}\n\ndata: [DONE]\n\n", delta)
}

// closedURL holds a loopback port without listening on it.
func closedURL(t *testing.T) string {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("http://127.0.0.1:%d", address.(*syscall.SockaddrInet4).Port)
}

// oddServer resets the connection at /reset, and elsewhere answers with what is not HTTP.
func oddServer(w http.ResponseWriter, r *http.Request) {
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(err)
	}
	defer connection.Close()
	if r.URL.Path == "/reset" {
		_ = connection.(*net.TCPConn).SetLinger(0)
	} else {
		fmt.Fprint(connection, "hello there\r\n\r\n")
	}
}

func (p program) testFailedFetches(t *testing.T) {
	odd := httptest.NewServer(http.HandlerFunc(oddServer))
	defer odd.Close()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	got := p.run(t.TempDir(), "", nil, "--yes", closedURL(t), odd.URL+"/reset", odd.URL, untrusted.URL)
	want := fmt.Sprintf(`error: <urlopen error [Errno %d] Connection refused>
error: [Errno %d] Connection reset by peer
error: the server does not speak the URL's protocol
error: the server's certificate is not trusted
`, syscall.ECONNREFUSED, syscall.ECONNRESET)
	if got.stdout != want {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func (p program) testRedirectElsewhere(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, `{"results": []}`)
	}))
	defer other.Close()
	endpoint := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer endpoint.Close()
	env := []string{"TAI_SEARCH_URL=" + endpoint.URL}
	if got := p.run(t.TempDir(), "", env, "query"); !strings.HasPrefix(got.stdout, "error: denied") || visits.Load() != 0 {
		t.Errorf("without approval: got %+v after %d visits", got, visits.Load())
	}
	if got := p.run(t.TempDir(), "", env, "--yes", "query"); got.stdout != "no results\n" {
		t.Errorf("with approval: got %+v", got)
	}
}
