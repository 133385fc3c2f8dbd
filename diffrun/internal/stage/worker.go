package stage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// signalError is an ErrUnsupported. One worker serves many conversations, so none of them may end it.
type signalError struct{}

func (signalError) Error() string { return "the script sends a signal, which only a command can take" }
func (signalError) Unwrap() error { return ErrUnsupported }

// runWorker sends $conversation. The outcome has the channels of the reply.
func (s *Stage) runWorker(ctx context.Context, side Side, script *cases.Script, env map[string]string) (outcome, error) {
	if slices.ContainsFunc(script.Replies, func(r cases.Reply) bool { return r.Signal != "" }) {
		return outcome{}, signalError{}
	}
	request, err := s.conversationRequest(script, env)
	if err != nil {
		return outcome{}, err
	}
	reply, failure := side.Converse(ctx, request)
	if failure != nil {
		return outcome{failure: failure}, nil
	}
	return outcome{channels: splitReply(reply)}, nil
}

// conversationRequest returns the argument of $conversation. It lays the script's variables over env.
func (s *Stage) conversationRequest(script *cases.Script, env map[string]string) (wire.Object, error) {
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
	return wire.Object{
		{Key: "turns", Value: turns},
		{Key: "url", Value: s.vars["url"]},
		{Key: "home", Value: s.vars["home"]},
		{Key: "workspace", Value: s.vars["workspace"]},
		{Key: "env", Value: sortedObject(env)},
		{Key: "clock", Value: wire.IntOf(startTime(script).Unix())},
		{Key: "answers", Value: answers},
		{Key: "approve", Value: script.Approve == nil || *script.Approve},
		{Key: "options", Value: options},
	}, nil
}

// splitReply gives each member that names a reported channel to that channel. All other members, and any repeated
// key, go on the result channel, so that every part of the reply is compared.
func splitReply(reply wire.Object) channelValues {
	values := channelValues{}
	result := wire.Object{}
	for _, m := range reply {
		channel := cases.Channel(m.Key)
		_, repeated := values[channel]
		if channel.Reported() && !repeated {
			values[channel] = m.Value
		} else {
			result = append(result, m)
		}
	}
	// Agents race to their first event, so the order of the agents means nothing.
	if events, ok := values[cases.Events].(wire.Object); ok {
		events = slices.Clone(events)
		slices.SortStableFunc(events, func(a, b wire.Member) int { return strings.Compare(a.Key, b.Key) })
		values[cases.Events] = events
	}
	values[cases.Result] = result
	return values
}
