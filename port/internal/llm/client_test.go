package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"taidiff/port/internal/host"
)

// interrupting ends a context at the first thing that the user is shown.
type interrupting struct {
	host.UI
	cancel context.CancelFunc
}

func (ui interrupting) Note(string)   { ui.cancel() }
func (ui interrupting) Stream(string) { ui.cancel() }

func TestAnInterruptEndsTheRequestAndStartsNoOther(t *testing.T) {
	for when, respond := range map[string]http.HandlerFunc{
		"in a stream": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\n")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
		"in a wait": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			respond(w, r)
		}))
		ctx, cancel := context.WithCancel(t.Context())
		ui := interrupting{cancel: cancel}
		env := map[string]string{"OPENAI_BASE_URL": server.URL, "TAI_FALLBACK_MODELS": "other"}
		client, err := NewChatClient(&host.Host{Env: env, UI: ui, Clock: host.SystemClock{}}, "main")
		if err != nil {
			t.Fatal(err)
		}
		_, err = client.Complete(ctx, []Message{{Role: RoleUser, Content: "hi"}}, nil, ui.Stream)
		cancel()
		server.Close()
		if !errors.Is(err, context.Canceled) || requests.Load() != 1 {
			t.Errorf("%s: got %v after %d requests", when, err, requests.Load())
		}
	}
}

// No script can leave OPENAI_BASE_URL unset. Nothing is sent here.
func TestOnlyTheDefaultModelAtOpenAIStartsWithResponses(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want *api
	}{
		{nil, responsesAPI},
		{map[string]string{"TAI_API": "chat"}, chatAPI},
		{map[string]string{"TAI_MODEL": "other"}, nil},
		{map[string]string{"OPENAI_BASE_URL": "http://localhost/v1"}, nil},
	} {
		if settings, err := readSettings(&host.Host{Env: c.env}); err != nil || settings.api != c.want {
			t.Errorf("%v: got %v, %v, want %v", c.env, settings.api, err, c.want)
		}
	}
}
