package text

import (
	"fmt"

	"taidiff/port/py"
)

const maxDepth = 100

// LoadJSON reads JSON from outside, with a limit on nesting that is the same for every Python.
func LoadJSON(s string) (any, error) {
	if tooDeep(s) {
		return nil, fmt.Errorf("nested deeper than %d levels", maxDepth)
	}
	return py.Loads(s)
}

func tooDeep(s string) bool {
	depth, quoted := 0, false
	for i := 0; i < len(s) && depth <= maxDepth; i++ {
		switch c := s[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			depth++
		}
	}
	return depth > maxDepth
}

// Member gives holder[key] if holder is a JSON object and that is a T, and otherwise the zero T.
func Member[T any](holder any, key string) T {
	object, _ := holder.(*py.Dict)
	value, _ := object.Get(key)
	typed, _ := value.(T)
	return typed
}
