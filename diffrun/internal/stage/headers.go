package stage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/credential"
)

const (
	// headerPrefix begins a glob of the project's `ignore` that is about headers.
	headerPrefix     = "header:"
	hiddenCredential = "<credential>"
)

// clientHeaders are globs of the headers that HTTP clients and SDKs set by themselves, each in its own way.
// docs/conversations.md lists them.
var clientHeaders = []string{
	"accept", "accept-encoding", "accept-language", "connection", "content-encoding", "content-length", "date",
	"expect", "host", "keep-alive", "te", "transfer-encoding", "user-agent", "sec-fetch-*",
	"x-stainless-*", "x-goog-api-client", "idempotency-key", "x-request-id", "x-client-request-id",
	"baggage", "sentry-trace", "traceparent", "tracestate",
}

// describeHeaders returns the headers to compare. Those that the project lists come first, with null for one that was
// not sent. The others follow in the order of their names.
// With reveal, a listed credential is given as it was sent.
func (c *Config) describeHeaders(sent http.Header, reveal bool) wire.Object {
	headers := wire.Object{}
	for _, name := range c.Headers {
		var value wire.Value
		if values := sent.Values(name); len(values) > 0 {
			value = wire.Text([]byte(listedValue(name, strings.Join(values, "\n"), reveal)))
		}
		headers = headers.With(strings.ToLower(name), value)
	}
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		name := strings.ToLower(key)
		if _, listed := headers.Lookup(name); listed || matchesAny(clientHeaders, name) || c.ignoresHeader(name) {
			continue
		}
		value := strings.Join(sent[key], "\n")
		if scheme, secret := credential.Split(name, value); secret != "" {
			value = scheme + hiddenCredential
		}
		headers = append(headers, wire.Member{Key: name, Value: wire.Text([]byte(value))})
	}
	return headers
}

// listedValue gives a credential as a short hash, so that its value is compared and not shown.
func listedValue(name, value string, reveal bool) string {
	scheme, secret := credential.Split(name, value)
	if secret == "" || reveal {
		return value
	}
	return fmt.Sprintf("%s<credential %.4x>", scheme, sha256.Sum256([]byte(secret)))
}

func (c *Config) ignoresHeader(name string) bool {
	return slices.ContainsFunc(c.Ignore, func(glob string) bool {
		glob, isHeader := strings.CutPrefix(strings.ToLower(glob), headerPrefix)
		return isHeader && matchesAny([]string{glob}, name)
	})
}
