package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxInteger = 1 << 53

var kinds = map[string]struct {
	noun  string
	types []string
}{
	"string":  {"a string", []string{"str"}},
	"integer": {"an integer", []string{"int"}},
	"number":  {"a number", []string{"int", "float"}},
	"boolean": {"true or false", []string{"bool"}},
	"array":   {"an array", []string{"list"}},
	"object":  {"an object", []string{"dict"}},
}

// CheckArguments parses arguments and gives them without those that are null, or fails at the first fault.
// It enforces type, enum, minimum, maximum, minLength, items, properties, required and additionalProperties,
// and passes over whatever else a schema says.
func CheckArguments(schema any, arguments string) (Args, error) {
	parsed, err := text.LoadJSON(arguments)
	if err != nil {
		return Args{}, fmt.Errorf("arguments are not valid JSON: %w", err)
	}
	members, ok := parsed.(*py.Dict)
	if !ok {
		return Args{}, errors.New("arguments must be a JSON object")
	}
	if spelled, err := (py.Encoder{Unicode: true}).Dumps(members); err != nil || !utf8.ValidString(spelled) {
		return Args{}, errors.New("arguments hold a lone surrogate, which is not text")
	}
	args := Args{py.NewDict()}
	for name, value := range members.All() {
		if value != nil {
			args.Set(name, value)
		}
	}
	return args, checkMembers(schema, args.Dict, "")
}

func checkMembers(schema any, members *py.Dict, prefix string) error {
	properties := text.Member[*py.Dict](schema, "properties")
	for _, name := range text.Member[[]any](schema, "required") {
		if _, ok := members.Get(py.Str(name)); !ok {
			return fmt.Errorf("missing argument %s", py.Repr(prefix+py.Str(name)))
		}
	}
	for name, value := range members.All() {
		if property, ok := properties.Get(name); ok {
			if err := check(property, value, prefix+name); err != nil {
				return err
			}
		} else if text.Member[any](schema, "additionalProperties") == false {
			known := cmp.Or(strings.Join(properties.Keys(), ", "), "none")
			return fmt.Errorf("unknown argument %s; known: %s", py.Repr(prefix+name), known)
		}
	}
	return nil
}

func check(schema, value any, where string) error {
	if wanted := unmet(schema, value); wanted != "" {
		return fmt.Errorf("argument %s must %s", py.Repr(where), wanted)
	}
	switch value := value.(type) {
	case *py.Dict:
		return checkMembers(schema, value, where+".")
	case []any:
		if items := text.Member[any](schema, "items"); items != nil {
			for i, item := range value {
				if err := check(items, item, fmt.Sprintf("%s[%d]", where, i)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// unmet gives the first demand on the value itself that it does not meet.
func unmet(schema, value any) string {
	if kind, ok := kinds[text.Member[string](schema, "type")]; ok && !slices.Contains(kind.types, py.TypeName(value)) {
		return "be " + kind.noun
	}
	if choices, ok := text.Member[any](schema, "enum").([]any); ok {
		spelled := py.Dumps(value)
		if !slices.ContainsFunc(choices, func(choice any) bool { return py.Dumps(choice) == spelled }) {
			return "be one of " + py.Dumps(choices)
		}
	}
	if s, ok := value.(string); ok {
		if least := bound(schema, "minLength", 0); exact(least).Cmp(big.NewFloat(float64(py.Len(s)))) > 0 {
			return "have a length of at least " + py.Str(least)
		}
	}
	if x, ok := value.(float64); ok && (math.IsNaN(x) || math.IsInf(x, 0)) {
		return "be finite"
	}
	if number := exact(value); number != nil {
		if least := bound(schema, "minimum", -maxInteger); number.Cmp(exact(least)) < 0 {
			return "be at least " + py.Str(least)
		}
		if most := bound(schema, "maximum", maxInteger); number.Cmp(exact(most)) > 0 {
			return "be at most " + py.Str(most)
		}
	}
	return ""
}

// bound gives the number that a schema has for a keyword.
func bound(schema any, keyword string, otherwise int64) any {
	if value := text.Member[any](schema, keyword); exact(value) != nil {
		return value
	}
	return big.NewInt(otherwise)
}

// exact lets integers and floats be compared without rounding. It gives nil for what is no number.
func exact(value any) *big.Float {
	switch value := value.(type) {
	case *big.Int:
		return new(big.Float).SetInt(value)
	case float64:
		if !math.IsNaN(value) {
			return big.NewFloat(value)
		}
	}
	return nil
}
