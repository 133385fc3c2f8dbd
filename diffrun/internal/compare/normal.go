package compare

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Mode says which spellings count as a difference.
type Mode string

// The modes of a project file's `compare`.
const (
	Exact    Mode = "exact"
	JSON     Mode = "json"      // key order and number spelling do not count
	JSONText Mode = "json-text" // as JSON, and a result that is JSON text is read first
)

// normal returns v with its sets in one order, and outside Exact also its keys, with numbers in one spelling.
func normal(v wire.Value, mode Mode) wire.Value {
	switch v := v.(type) {
	case wire.Array:
		out := make(wire.Array, len(v))
		for i, item := range v {
			out[i] = normal(item, mode)
		}
		return out
	case wire.Object:
		out := make(wire.Object, len(v))
		for i, m := range v {
			out[i] = wire.Member{Key: m.Key, Value: normal(m.Value, mode)}
		}
		if kind, inner := wire.Tag(out); kind != "" {
			if items, ok := inner.(wire.Array); ok && (kind == "set" || kind == "dict" && mode != Exact) {
				slices.SortFunc(items, func(a, b wire.Value) int { return bytes.Compare(wire.Encode(a), wire.Encode(b)) })
			}
			return wire.Tagged(kind, inner)
		}
		if mode != Exact {
			slices.SortStableFunc(out, func(a, b wire.Member) int { return strings.Compare(a.Key, b.Key) })
		}
		return out
	case float64:
		if mode != Exact && v == math.Trunc(v) && !math.IsInf(v, 0) {
			if v == 0 {
				return wire.Int("0") // -0.0 too
			}
			return wire.Int(strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	return v
}

// transport reports whether the string at s only carries JSON, so that outside Exact its spelling does not count.
// Any other string, such as a file or a tool's result, always compares by its bytes.
func (w *walker) transport(s spot) bool {
	switch {
	case w.Mode == Exact:
		return false
	case w.channel == cases.Schemas:
		return s.path == ""
	case w.channel == cases.Requests && s.maskPath == "#.body", w.Mode == JSONText && s.path == "ok":
		return true
	}
	return s.under("function.arguments") || s.under("#function_call.arguments")
}
