package stage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// runWorker sends $conversation, and returns the channels in its reply. The side's own failure goes in seen.
func (s *Stage) runWorker(ctx context.Context, side Side, script *cases.Script, env map[string]string, seen *Observation) (map[string]wire.Value, error) {
	turns, err := wire.From(script.Turns)
	if err != nil {
		return nil, fmt.Errorf("turns: %w", err)
	}
	options, err := wire.From(script.Options)
	if err != nil {
		return nil, fmt.Errorf("options: %w", err)
	}
	answers := wire.Array{}
	for _, answer := range script.Answers {
		answers = append(answers, answer)
	}
	maps.Copy(env, script.Env)
	reply, err := side.Converse(ctx, wire.Object{
		{Key: "turns", Value: turns},
		{Key: "url", Value: s.vars["url"]},
		{Key: "home", Value: s.vars["home"]},
		{Key: "workspace", Value: s.vars["workspace"]},
		{Key: "env", Value: sorted(env)},
		{Key: "clock", Value: wire.IntOf(cmp.Or(script.Clock, defaultClock))},
		{Key: "answers", Value: answers},
		{Key: "approve", Value: script.Approve == nil || *script.Approve},
		{Key: "options", Value: options},
	})
	if seen.Err = err; err != nil {
		return map[string]wire.Value{}, nil
	}
	return splitReply(reply), nil
}

func splitReply(reply wire.Object) map[string]wire.Value {
	channels := map[string]wire.Value{}
	result := wire.Object{}
	for _, m := range reply {
		if _, repeated := channels[m.Key]; repeated || m.Key != "schemas" && m.Key != "messages" && m.Key != "events" {
			result = append(result, m)
		} else {
			channels[m.Key] = m.Value
		}
	}
	// Agents race to their first event, so their order means nothing.
	if events, ok := channels["events"].(wire.Object); ok {
		events = slices.Clone(events)
		slices.SortStableFunc(events, func(a, b wire.Member) int { return strings.Compare(a.Key, b.Key) })
		channels["events"] = events
	}
	channels["result"] = result
	return channels
}
