package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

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

// isWhole reports whether a client gets all that the answer says, from the server's own wording.
func (a *answer) isWhole() bool {
	return a.Status < 300 && !a.endsEarly() && a.Body == nil && len(a.Raw) == 0
}

// brokenCall returns the first call whose arguments an API that sends them as an object cannot carry, or nil.
func (a *answer) brokenCall() *cases.Call {
	for _, c := range a.Calls {
		if _, ok := argumentsObject(c); !ok {
			return &c
		}
	}
	return nil
}

// argumentsObject returns a call's arguments on one line, and whether they are an object. None are an empty one.
func argumentsObject(c cases.Call) (jsonText, bool) {
	var line bytes.Buffer
	err := json.Compact(&line, []byte(cmp.Or(strings.TrimSpace(c.Arguments), "{}")))
	return jsonText(line.String()), err == nil && line.Bytes()[0] == '{'
}
