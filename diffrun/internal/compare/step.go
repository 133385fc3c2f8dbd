package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A step leads from a list or object to one of its values. The whole text has none.
type step struct {
	outer *step
	index int    // -1 in an object
	key   string // as it is written; "" until it has been read
}

// path returns the gjson path of the steps that end with s.
func (s *step) path() string {
	var parts []string
	for ; s != nil; s = s.outer {
		if s.index >= 0 {
			parts = append(parts, strconv.Itoa(s.index))
		} else if s.key != "" {
			parts = append(parts, gjson.Escape(gjson.Parse(s.key).Str))
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts[:min(len(parts), maxWalk)], ".")
}

// after returns the step that holds once a token has been read. The last scalar may be a key.
func (s *step) after(kind byte, lastScalar string) *step {
	switch {
	case kind == '[':
		return &step{outer: s}
	case kind == '{':
		return &step{outer: s, index: -1}
	case kind == ']' || kind == '}':
		return s.outer
	case kind == ':':
		return &step{s.outer, -1, lastScalar}
	case kind == ',' && s.index < 0:
		return &step{outer: s.outer, index: -1}
	case kind == ',':
		return &step{outer: s.outer, index: s.index + 1}
	}
	return s
}
