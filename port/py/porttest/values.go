package porttest

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"slices"

	"taidiff/port/py"
	"taidiff/port/py/porttest/recorded"
)

// The protocol's JSON has NaN, lone surrogates and integers of any size, which encoding/json refuses or changes.
var decoder = py.Decoder{NoLimits: true}

// parse returns nil for what is no JSON object.
func parse(text []byte) *py.Dict {
	value, _ := decoder.Loads(string(text))
	object, _ := value.(*py.Dict)
	return object
}

// split returns the text of each member of a JSON object, on one line.
func split(text []byte) (map[string][]byte, error) {
	value, err := decoder.Loads(string(text))
	object, isObject := value.(*py.Dict)
	if err == nil && !isObject {
		err = errors.New("it is no JSON object")
	}
	members := map[string][]byte{}
	for key, member := range object.All() {
		text, errText := py.Encoder{NoLimits: true}.Dumps(member)
		members[key], err = []byte(text), errors.Join(err, errText)
	}
	return members, err
}

// equal reports whether two values would be spelt alike.
func equal(a, b any) bool {
	switch a := a.(type) {
	case *big.Int:
		b, ok := b.(*big.Int)
		return ok && a.Cmp(b) == 0
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case *py.Dict:
		b, ok := b.(*py.Dict)
		return ok && slices.Equal(a.Keys(), b.Keys()) && slices.EqualFunc(valuesOf(a), valuesOf(b), equal)
	}
	return a == b
}

func valuesOf(d *py.Dict) (values []any) {
	for _, value := range d.All() {
		values = append(values, value)
	}
	return values
}

// remarks is what matters here of a recorded line's Remarks.
type remarks struct {
	Unobserved []string
	Refusal    *struct{ What string }
	Fault      any
}

// readAnswer returns a nil answer if the line holds a mark for a path of the run.
func readAnswer(line recorded.Line) (*py.Dict, remarks) {
	var r remarks
	if len(line.Remarks) > 0 && json.Unmarshal(line.Remarks, &r) != nil {
		return nil, r
	}
	return parse(line.Answer), r
}

// dropFiles takes what a call left in its folder out of an answer, and reports whether there was any.
func dropFiles(answer *py.Dict) bool {
	before := answer.Len()
	answer.Delete("files")
	answer.Delete("rows")
	return answer.Len() < before
}
