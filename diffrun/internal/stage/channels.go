package stage

import (
	"maps"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/credential"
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
	values := channelValues{
		cases.Requests: s.describeRequests(requests, false),
		cases.Rows:     sortedObject(snap.rows),
		cases.Files:    snap.filesChannel(unscripted),
	}
	if s.config.AuditTable != "" {
		values[cases.Audit] = sortedObject(snap.audit)
	}
	return values
}

// describeRequests returns the requests channel. With reveal, the credentials that the project lists are not hidden.
func (s *Stage) describeRequests(requests []model.Request, reveal bool) wire.Array {
	sent := wire.Array{}
	for _, request := range requests {
		var out wire.Object
		if request.Lane != "" {
			out = out.With("lane", request.Lane)
		}
		path := request.Path
		if request.Model {
			path = credential.ReplaceInQuery(path, func(string) string { return hiddenCredential })
		}
		out = out.With("method", request.Method).With("path", wire.Text([]byte(path)))
		out = out.With("headers", s.config.describeHeaders(request.Header, reveal))
		sent = append(sent, out.With("body", wire.Text(request.Body)))
	}
	return sent
}

// sortedObject returns the members of a map in the order of their keys.
func sortedObject[V any](members map[string]V) wire.Object {
	out := make(wire.Object, 0, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		out = append(out, wire.Member{Key: key, Value: members[key]})
	}
	return out
}
