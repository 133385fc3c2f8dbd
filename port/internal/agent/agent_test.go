package agent

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

type silent struct{ host.UI }

func (silent) Note(string)   {}
func (silent) Stream(string) {}

// newAgent gives an agent whose model always says "ok", and a log of its requests and store events.
func newAgent(t *testing.T, features Features) (*Agent, *[]string) {
	t.Helper()
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- string(body)
		fmt.Fprint(w, `{"choices": [{"message": {"content": "ok"}}]}`)
	}))
	t.Cleanup(server.Close)
	var log []string
	a, err := New(&host.Host{
		Env:   map[string]string{"TAI_HOME": t.TempDir(), "OPENAI_BASE_URL": server.URL},
		UI:    silent{},
		Clock: host.SystemClock{},
		Ports: &host.Ports{},
		Observer: func(_, name string, args []any) {
			if name == "add_step" {
				log = append(log, <-requests)
			}
			log = append(log, py.Dumps(args))
		},
	}, MainID, &features)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a, &log
}

func TestTheFirstTurnWrapperIsOutermost(t *testing.T) {
	wrapper := func(name string) TurnWrapper {
		return func(ctx context.Context, _ *Agent, rest Turn, prompt string) (string, error) {
			answer, err := rest(ctx, prompt)
			return name + "(" + answer + ")", err
		}
	}
	a, _ := newAgent(t, Features{TurnWrappers: []TurnWrapper{wrapper("b"), wrapper("a")}})
	if got, err := a.Turn(t.Context(), "go"); got != "b(a(ok))" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRedactorCoversRequestsEventsAndRows(t *testing.T) {
	a, log := newAgent(t, Features{})
	typed, err := vault.Typed.Of(a.Host)
	if err != nil {
		t.Fatal(err)
	}
	typed.Add(text.Secret{Name: text.TypedName, Value: "hunter2é"})
	if _, err := a.Turn(t.Context(), "use hunter2é"); err != nil {
		t.Fatal(err)
	}
	rows, err := a.Store.Query("SELECT body FROM messages")
	if err != nil {
		t.Fatal(err)
	}
	if all := fmt.Sprint(*log, rows); strings.Contains(all, "hunter2") || strings.Count(all, "use "+text.MaskStart) != 3 {
		t.Errorf("want the prompt redacted in the event, the request and the row: %s", all)
	}
}

func TestDataFromAnotherReference(t *testing.T) {
	folder, prompt := t.TempDir(), data.Prompt("SYSTEM_PROMPT")
	for name, content := range map[string]string{
		"format.json":       "1",
		"TOOL_SCHEMAS.json": `[7, {}, {"function": {"name": "theirs", "parameters": {"properties": {"a": {"type": ["string"], "minimum": "x"}}}}}]`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := data.Load(folder); err != nil {
		t.Fatal(err)
	}
	ours := func(context.Context, *Call, Args) (string, error) { return "ran", nil }
	t.Cleanup(func() {
		if err := data.Load("../data/files"); err != nil {
			t.Error(err)
		}
	})
	if prompt == "" || data.Prompt("SYSTEM_PROMPT") != prompt {
		t.Error("a name that the folder lacks lost its embedded value")
	}
	a, _ := newAgent(t, Features{Handlers: map[string]Handler{"ours": ours}})
	for name, want := range map[string]string{
		"theirs": "error: tool 'theirs' has a schema but is not ported",
		"ours":   "error: unknown tool 'ours'",
	} {
		if got, err := a.Tools.Dispatch(t.Context(), llm.ToolCall{Name: name, Arguments: `{"a": 1}`}, 1); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
