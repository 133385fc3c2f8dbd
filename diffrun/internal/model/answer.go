package model

import (
	"cmp"
	"slices"

	"taidiff/cases"
)

// answer is a script's reply made ready for one request. Every call in it has an id.
type answer struct {
	cases.Reply
	serial string // is part of the ids of the response and its parts
	model  string
}

// finishReason is why the model stopped, in the words of Chat Completions.
func (a *answer) finishReason() string {
	if len(a.Calls) > 0 || slices.ContainsFunc(a.Deltas, hasCall) {
		return cmp.Or(a.Finish, "tool_calls")
	}
	return cmp.Or(a.Finish, "stop")
}

func (a *answer) tokens() cases.Usage { return *cmp.Or(a.Usage, &cases.Usage{Input: 1, Output: 1}) }

// hasText reports whether the answer has a text part. One with nothing else has an empty one.
func (a *answer) hasText() bool { return a.Text != "" || len(a.Calls) == 0 }

// endsEarly reports whether the response lacks its proper end.
func (a *answer) endsEarly() bool { return a.Error != "" || a.Drop != "" || a.Stall != "" }
