package stage

import (
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

// channelValues holds the value of each channel that a side has.
type channelValues map[cases.Channel]wire.Value

// object returns the channels in the order of cases.Channels.
func (values channelValues) object() wire.Object {
	var out wire.Object
	for _, channel := range cases.Channels() {
		if v, ok := values[channel]; ok {
			out = append(out, wire.Member{Key: string(channel), Value: v})
		}
	}
	return out
}

// observedChannels returns the channels that the runner sees from outside. They are there even when they are empty,
// so that a side that did nothing differs from one that did something.
func (s *Stage) observedChannels(requests []model.Request, snap *snapshot, unscripted fileEntries) channelValues {
	sent := wire.Array{}
	for _, request := range requests {
		sent = append(sent, s.describeRequest(request))
	}
	values := channelValues{
		cases.Requests: sent,
		cases.Rows:     sortedObject(snap.rows),
		cases.Files:    snap.filesChannel(unscripted),
	}
	if s.config.AuditTable != "" {
		values[cases.Audit] = sortedObject(snap.audit)
	}
	return values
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
			var value wire.Value // It stays null if the header was not sent.
			if values := request.Header.Values(name); len(values) > 0 {
				value = wire.Text([]byte(strings.Join(values, "\n")))
			}
			headers = headers.With(strings.ToLower(name), value)
		}
		out = out.With("headers", headers)
	}
	return out.With("body", wire.Text(request.Body))
}

// sortedObject returns the members of a map in the order of their keys.
func sortedObject[V any](members map[string]V) wire.Object {
	out := make(wire.Object, 0, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		out = append(out, wire.Member{Key: key, Value: members[key]})
	}
	return out
}
