package compare

import (
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Yielded is the member of a reply that holds the items which a generator gave before it raised. It is compared on the
// result channel, and may stand in Unobserved as a channel does.
const Yielded cases.Channel = "yielded"

// effectChannels are the members of a call's answer that the runner adds to the reply, each with its empty value.
var effectChannels = wire.Object{
	{Key: string(cases.Rows), Value: wire.Object{}},
	{Key: string(cases.Files), Value: wire.Object{}},
	{Key: string(cases.Stdout), Value: ""},
}

// Reply returns a call's result or error, and the arguments that it changed.
func (a Answer) Reply() wire.Object {
	if len(a.Value) <= 1 {
		return a.Value
	}
	return slices.DeleteFunc(slices.Clone(a.Value), func(m wire.Member) bool {
		return m.Key == string(Yielded) || effectChannels.Get(m.Key) != nil
	})
}

// effects compares what two calls did beside their replies.
func (o Options) effects(answers Answers) []Diff {
	ref, port := answers.Ref, answers.Port
	if len(ref.Value) <= 1 && len(port.Value) <= 1 {
		return nil
	}
	o.ofCall = true
	skipped := slices.Concat(ref.Unobserved, port.Unobserved)
	var diffs []Diff
	// Beside an error a Go function may return anything, so the port's items count only if the reference is a generator.
	key := string(Yielded)
	if ref.Value.Get(key) != nil && !port.Returned() && !slices.Contains(skipped, Yielded) {
		items := func(a Answer) wire.Value { return wire.Object{{Key: key, Value: a.memberOr(key, wire.Array{})}} }
		diffs = o.Channel(cases.Result, items(ref), items(port))
	}
	for _, empty := range effectChannels {
		if channel := cases.Channel(empty.Key); !slices.Contains(skipped, channel) {
			found := o.Channel(channel, ref.memberOr(empty.Key, empty.Value), port.memberOr(empty.Key, empty.Value))
			diffs = append(diffs, found...)
		}
	}
	return diffs
}

func (a Answer) memberOr(key string, fallback wire.Value) wire.Value {
	if value, found := a.Value.Lookup(key); found {
		return value
	}
	return fallback
}
