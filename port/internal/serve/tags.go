package serve

import (
	"math/big"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/port/py"
)

const tagKey = "$py"

// Set is a result that stands for a Python set.
type Set []any

// Slice is a slice argument. A nil part is None.
type Slice struct{ Start, Stop, Step *big.Int }

type tuple []any

// foreign is an argument that has no Go form; it says what the argument was.
type foreign string

// untag decodes the tagged values in v, in place.
func untag(v any) any {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			v[i] = untag(item)
		}
	case *py.Dict:
		if kind, tagged := v.Get(tagKey); tagged {
			content, _ := v.Get("v")
			if decoded, ok := fromTag(kind, untag(content)); ok {
				return decoded
			}
			return foreign("a value tagged " + py.Repr(kind))
		}
		for key, value := range v.All() {
			v.Set(key, untag(value))
		}
	}
	return v
}

func fromTag(kind, content any) (any, bool) {
	if text, ok := content.(string); ok && kind == "bytes" {
		return fromLatin1(text)
	}
	items, ok := content.([]any)
	if !ok {
		return nil, false
	}
	switch kind {
	case "tuple":
		return tuple(items), true
	case "str":
		parts, ok := allStrings(items)
		return strings.Join(parts, ""), ok
	case "dict":
		return fromPairs(items)
	case "slice":
		return fromBounds(items)
	}
	return nil, false
}

func fromLatin1(text string) ([]byte, bool) {
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r > 0xff {
			return nil, false
		}
		data = append(data, byte(r))
	}
	return data, true
}

func allStrings(items []any) ([]string, bool) {
	texts := make([]string, len(items))
	for i, item := range items {
		text, ok := item.(string)
		if !ok {
			return nil, false
		}
		texts[i] = text
	}
	return texts, true
}

func fromPairs(items []any) (*py.Dict, bool) {
	d := py.NewDict()
	for _, item := range items {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, false
		}
		key, ok := pair[0].(string)
		if !ok {
			return nil, false
		}
		d.Set(key, pair[1])
	}
	return d, true
}

func fromBounds(items []any) (Slice, bool) {
	var bounds [3]*big.Int
	if len(items) != len(bounds) {
		return Slice{}, false
	}
	for i, item := range items {
		n, ok := item.(*big.Int)
		if !ok && item != nil {
			return Slice{}, false
		}
		bounds[i] = n
	}
	return Slice{bounds[0], bounds[1], bounds[2]}, true
}

// tag gives a copy of v in which what JSON cannot tell apart is tagged.
func tag(v any) any {
	switch v := v.(type) {
	case string:
		if parts := cutPairs(v); parts != nil {
			return tagged("str", parts)
		}
	case []byte:
		text := make([]byte, 0, len(v))
		for _, b := range v {
			text = utf8.AppendRune(text, rune(b))
		}
		return tagged("bytes", string(text))
	case []string:
		return tagAll(v)
	case []any:
		return tagAll(v)
	case Set:
		return tagged("set", tagAll(v))
	case *py.Dict:
		return tagDict(v)
	}
	return v
}

func tagged(kind string, content any) *py.Dict { return py.NewDict(tagKey, kind, "v", content) }

func tagAll[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = tag(item)
	}
	return list
}

func tagDict(d *py.Dict) *py.Dict {
	plain, needsTag := py.NewDict(), false
	for key, value := range d.All() {
		plain.Set(key, tag(value))
		needsTag = needsTag || key == tagKey || cutPairs(key) != nil
	}
	if !needsTag {
		return plain
	}
	var pairs []any
	for key, value := range plain.All() {
		pairs = append(pairs, []any{tag(key), value})
	}
	return tagged("dict", pairs)
}

// cutPairs cuts s between each high surrogate and a low one after it, or gives nil if there is no
// such place. It panics on bytes that are no str: sent as U+FFFD, they could match by accident.
func cutPairs(s string) []string {
	if utf8.ValidString(s) {
		return nil
	}
	var parts []string
	start, previous := 0, rune(0)
	for i, r := range py.Runes(s) {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			panic("serve: a result holds bytes that were never decoded: " + py.Repr([]byte(s[max(0, i-40):min(len(s), i+40)])))
		}
		if utf16.DecodeRune(previous, r) != utf8.RuneError {
			parts, start = append(parts, s[start:i]), i
		}
		previous = r
	}
	if parts == nil {
		return nil
	}
	return append(parts, s[start:])
}
