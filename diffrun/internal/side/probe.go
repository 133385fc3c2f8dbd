package side

import (
	"context"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/model"
)

// Probe is the shortest conversation. It shows whether a side can hold one, and which tools it has.
var Probe = &cases.Script{Turns: []any{"hello"}, Replies: []cases.Reply{{Text: "Hello."}}, Loose: true}

// PlayProbe plays Probe to a side. A time-out counts only if it repeats.
func PlayProbe(ctx context.Context, on Side, limit time.Duration) (compare.Answer, error) {
	a, err := on.Converse(ctx, Probe, Attempt{Limit: limit})
	if err == nil && a.Hung() {
		return on.Converse(ctx, Probe, Attempt{Limit: limit})
	}
	return a, err
}

// Trouble says why an answer to Probe shows no conversation, or returns "".
func Trouble(a compare.Answer) string {
	switch {
	case a.Refusal != nil:
		return a.Refusal.Error()
	case a.Fault != nil:
		return "it " + a.Fault.Error()
	case a.Missed != nil:
		return strings.TrimSpace(strings.Join(a.Missed, "; ") + "\n" + a.Stderr)
	}
	return ""
}

// Schemas returns the tools in an answer to Probe: all that a worker reports, or else those in its first request.
func Schemas(a compare.Answer) wire.Array {
	if Trouble(a) != "" {
		return nil
	}
	schemas, _ := parseMember(a.Value, string(cases.Schemas)).(wire.Array)
	requests := array(a.Value, string(cases.Requests))
	for i := 0; i < len(requests) && len(schemas) == 0; i++ {
		request, _ := requests[i].(wire.Object)
		body, _ := parseMember(request, "body").(wire.Object)
		schemas = model.ToolSchemas(body.Get("tools"))
	}
	return schemas
}

// parseMember reads the JSON text under a key. It returns nil for anything else.
func parseMember(o wire.Object, key string) wire.Value {
	v, _ := wire.Parse([]byte(text(o, key)))
	return v
}
