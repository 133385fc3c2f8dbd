package stage

import (
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

var channelOrder = []string{"result", "schemas", "requests", "messages", "events", "audit", "rows", "files", "stdout", "exit"}

// channels adds what the runner saw to what came from the side itself. The runner's channels are there even when
// they are empty, so that a side that did nothing differs from one that did something.
func (s *Stage) channels(all map[string]wire.Value, requests []model.Request, left *snapshot, own map[string]wire.Object) wire.Object {
	sent := wire.Array{}
	for _, request := range requests {
		sent = append(sent, s.describeRequest(request))
	}
	all["requests"], all["rows"], all["files"] = sent, sorted(left.rows), left.channel(own)
	if s.config.AuditTable != "" {
		all["audit"] = sorted(left.audit)
	}
	var out wire.Object
	for _, name := range channelOrder {
		if v, ok := all[name]; ok {
			out = append(out, wire.Member{Key: name, Value: v})
		}
	}
	return out
}

func (s *Stage) describeRequest(request model.Request) wire.Object {
	var out wire.Object
	if request.Lane != "" {
		out = out.With("lane", request.Lane)
	}
	out = out.With("method", request.Method).With("path", wire.Text([]byte(request.Path)))
	if len(s.config.Headers) > 0 {
		headers := wire.Object{}
		for _, name := range s.config.Headers {
			var value wire.Value // null if it was not sent
			if values := request.Header.Values(name); len(values) > 0 {
				value = wire.Text([]byte(strings.Join(values, "\n")))
			}
			headers = headers.With(strings.ToLower(name), value)
		}
		out = out.With("headers", headers)
	}
	return out.With("body", wire.Text(request.Body))
}
