package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// The tests of this file need TLS, a proxy or a broken status line, which a script's server cannot give.

func greet(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // To close with a part unread could reset the connection.
	fmt.Fprint(w, `{"choices": [{"message": {"content": "hello"}}]}`)
}

func (p program) testCertificates(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Go reads SSL_CERT_FILE only on Linux and the BSDs")
	}
	const untrusted = "its certificate is not trusted\n"
	for _, c := range []struct {
		why     string
		names   []string
		trusted bool
		want    outcome // stderr need only be its end
	}{
		{"a trusted certificate", []string{"localhost"}, true, outcome{"hello\n", "", 0}},
		{"an unknown issuer", []string{"localhost"}, false, outcome{"", untrusted, 1}},
		{"a common name alone", nil, true, outcome{"", untrusted, 1}},
	} {
		certificate := selfSigned(t, c.names)
		server := httptest.NewUnstartedServer(http.HandlerFunc(greet))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
		server.StartTLS()
		env := []string{"OPENAI_BASE_URL=" + strings.Replace(server.URL, "127.0.0.1", "localhost", 1)}
		if c.trusted {
			file := filepath.Join(t.TempDir(), "trusted.pem")
			block := &pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}
			if err := os.WriteFile(file, pem.EncodeToMemory(block), 0o600); err != nil {
				t.Fatal(err)
			}
			env = append(env, "SSL_CERT_FILE="+file)
		}
		got := p.run(t.TempDir(), "", env, "hi")
		server.Close()
		if got.stdout != c.want.stdout || got.code != c.want.code || !strings.HasSuffix(got.stderr, c.want.stderr) ||
			strings.Contains(got.stderr, "trying again") {
			t.Errorf("%s: got %+v, want %+v after one attempt", c.why, got, c.want)
		}
	}
}

// selfSigned gives a certificate whose common name is localhost.
func selfSigned(t *testing.T, alternativeNames []string) tls.Certificate {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "localhost"},
		DNSNames:              alternativeNames,
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
}

func (p program) testLoopbackSkipsTheProxy(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this system has only one loopback address:", err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(greet)}}
	server.Start()
	defer server.Close()
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	env := []string{"OPENAI_BASE_URL=" + server.URL, "http_proxy=" + proxy.URL}
	if got := p.run(t.TempDir(), "", env, "hi"); got.stdout != "hello\n" {
		t.Errorf("got %+v", got)
	}
}

// rawServer reads a request and then lets respond write to the connection.
func rawServer(t *testing.T, respond func(net.Conn)) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			respond(conn)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// Each byte comes well within the limit, but the headers never end.
func (p program) testSlowHeaders(t *testing.T) {
	url := rawServer(t, func(conn net.Conn) {
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nSlow: ")
		for range 300 {
			time.Sleep(100 * time.Millisecond)
			if _, err := fmt.Fprint(conn, "x"); err != nil {
				return
			}
		}
		t.Error("the client was still waiting after 30 seconds")
	})
	got := p.run(t.TempDir(), "", []string{"OPENAI_BASE_URL=" + url, "TAI_TIMEOUT=1"}, "hi")
	if want := (outcome{"", "tai: no complete reply within 1 s\n", 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func (p program) testCutHeaders(t *testing.T) {
	url := rawServer(t, func(conn net.Conn) { fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nCut: here\r\n") })
	got := p.run(t.TempDir(), "", []string{"OPENAI_BASE_URL=" + url}, "update-models")
	if want := (outcome{"", "tai: no reply from " + url + "/models: the connection failed\n", 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	fetching := httptest.NewServer(http.HandlerFunc(fetchingModel))
	defer fetching.Close()
	got = p.run(t.TempDir(), "", []string{"OPENAI_BASE_URL=" + fetching.URL}, "--yes", url)
	if want := "error: Remote end closed connection without response\n"; got.stdout != want {
		t.Errorf("as a page: got %+v, want %q", got, want)
	}
}
