package worker

import (
	"fmt"
	"math/big"
	"strings"

	"taidiff/port/py"
)

// untagger decodes the values that travel as {"$py": kind, "v": content}.
type untagger struct {
	err error // set by a tag that is unknown or malformed
}

// value returns v with its tags decoded. It changes lists and dicts in place.
func (u *untagger) value(v any) any {
	switch v := v.(type) {
	case []any:
		u.list(v)
	case *py.Dict:
		if kind, tagged := v.Get(tagKey); tagged {
			content, _ := v.Get("v")
			decoded, ok := fromTag(kind, u.value(content))
			if !ok {
				u.err = fmt.Errorf("an argument tagged %s is unknown to this worker, or malformed", py.Repr(kind))
			}
			return decoded
		}
		for key, item := range v.All() {
			switch item.(type) {
			case []any, *py.Dict:
				v.Set(key, u.value(item))
			}
		}
	}
	return v
}

func (u *untagger) list(items []any) {
	for i, item := range items {
		items[i] = u.value(item)
	}
}

func fromTag(tag, content any) (any, bool) {
	kind, _ := tag.(string)
	if value, ok := fromLibraryTag(kind, content); ok {
		return value, true
	}
	if text, ok := content.(string); ok && kind == "bytes" {
		return fromLatin1(text)
	}
	items, ok := content.([]any)
	if !ok {
		return nil, false
	}
	switch kind {
	case "tuple":
		return items, true
	case "set":
		return Set(items), true
	case "str":
		return fromPieces(items)
	case "dict":
		return fromPairs(items)
	case "slice":
		return fromBounds(items)
	case "result":
		return fromEarlier(items)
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

func fromPieces(items []any) (string, bool) {
	var joined strings.Builder
	for _, item := range items {
		piece, ok := item.(string)
		if !ok {
			return "", false
		}
		joined.WriteString(piece)
	}
	return joined.String(), true
}

// fromPairs returns a *py.Dict if every key is a str, and otherwise a Dict.
func fromPairs(pairs []any) (any, bool) {
	items := make(Dict, len(pairs))
	for i, item := range pairs {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, false
		}
		items[i] = Item{pair[0], pair[1]}
	}
	d := py.NewDict()
	for _, item := range items {
		key, ok := item.Key.(string)
		if !ok {
			return items, true
		}
		d.Set(key, item.Value)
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

func fromEarlier(items []any) (earlierResult, bool) {
	if len(items) != 3 {
		return earlierResult{}, false
	}
	call, isInt := items[0].(*big.Int)
	key, isText := items[1].(string)
	if !isInt || !isText || !call.IsInt64() {
		return earlierResult{}, false
	}
	return earlierResult{int(call.Int64()), key, items[2]}, true
}
