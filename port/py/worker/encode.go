package worker

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"

	"taidiff/port/py"
)

const (
	tagKey = "$py"
	// cycleDepth is the nesting from which the encoder looks for a value that contains itself.
	cycleDepth = 200
)

// encoder writes values as the protocol's JSON. It spells them as Python's json.dumps does, because the runner parses
// a result only once if both sides send the same bytes.
type encoder struct {
	out        []byte
	err        error // the first value that cannot travel; out is of no use after it
	strictText bool
	depth      int
	open       map[reference]bool // the containers below cycleDepth that are being written
}

// encodedValue is written as it is.
type encodedValue []byte

// reference identifies a pointer, a map or a slice.
type reference struct {
	kind    reflect.Type
	address uintptr
	length  int
}

// encoded returns the encoding of a value, or nil if it cannot travel.
func encoded(value any) []byte {
	var e encoder
	e.value(value)
	if e.err != nil {
		return nil
	}
	return e.out
}

func (e *encoder) reset() {
	e.out = e.out[:0]
	e.err = nil
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

func (e *encoder) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// value writes the values of package py and of this package directly, and all others by reflection.
func (e *encoder) value(value any) {
	switch v := value.(type) {
	case nil:
		e.write("null")
	case string:
		e.text(v)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case float64:
		e.float(v)
	case *big.Int:
		e.bigInt(v)
	case []byte:
		e.bytes(v)
	case []string:
		e.list(len(v), func(i int) { e.text(v[i]) })
	case []any:
		e.nested(value, func() { e.values(v) })
	case Set:
		e.nested(value, func() { e.tagged("set", func() { e.values(v) }) })
	case *py.Dict:
		e.nested(value, func() { e.pyDict(v) })
	case Dict:
		e.nested(value, func() { e.dict(v) })
	case Slice:
		e.tagged("slice", func() { e.values([]any{v.Start, v.Stop, v.Step}) })
	case encodedValue:
		e.out = append(e.out, v...)
	default:
		e.nested(value, func() { e.otherValue(v) })
	}
}

func (e *encoder) otherValue(value any) {
	if t, ok := asTagged(value); ok {
		e.tagged(t.Kind, func() { e.value(t.Value) })
	} else {
		e.goValue(reflect.ValueOf(value))
	}
}

// nested calls write for a container, unless the container is inside itself.
func (e *encoder) nested(container any, write func()) {
	if e.err != nil {
		return
	}
	e.depth++
	if e.depth < cycleDepth {
		write()
	} else {
		e.nestedDeeply(reflect.ValueOf(container), write)
	}
	e.depth--
}

func (e *encoder) nestedDeeply(container reflect.Value, write func()) {
	var ref reference
	switch container.Kind() {
	case reflect.Pointer, reflect.Map:
		ref = reference{container.Type(), container.Pointer(), 0}
	case reflect.Slice:
		ref = reference{container.Type(), container.Pointer(), container.Len()}
	default:
		write()
		return
	}
	if e.open[ref] {
		e.fail("a %v contains itself", container.Type())
		return
	}
	if e.open == nil {
		e.open = map[reference]bool{}
	}
	e.open[ref] = true
	write()
	delete(e.open, ref)
}

func (e *encoder) float(f float64) {
	if size := math.Abs(f); size > 0 && size < 1e-4 || size >= 1e16 || math.IsNaN(f) { // Python may write an exponent or a name.
		e.write(py.Dumps(f))
		return
	}
	e.out = strconv.AppendFloat(e.out, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		e.write(".0")
	}
}

func (e *encoder) bigInt(n *big.Int) {
	switch {
	case n == nil:
		e.write("null")
	case n.IsInt64():
		e.out = strconv.AppendInt(e.out, n.Int64(), 10)
	default:
		e.out = n.Append(e.out, 10)
	}
}

func (e *encoder) tagged(kind string, content func()) {
	e.write(`{"` + tagKey + `": "`)
	e.write(kind)
	e.write(`", "v": `)
	content()
	e.write("}")
}

func (e *encoder) list(count int, item func(i int)) {
	e.write("[")
	for i := range count {
		if i > 0 {
			e.write(", ")
		}
		item(i)
	}
	e.write("]")
}

func (e *encoder) values(items []any) {
	e.list(len(items), func(i int) { e.value(items[i]) })
}

// isPlainKey reports whether a str can be the key of a JSON object in the protocol.
func isPlainKey(key string) bool {
	return key != tagKey && firstPiece(key) == key
}

func (e *encoder) pyDict(d *py.Dict) {
	for key := range d.All() {
		if !isPlainKey(key) {
			e.dict(itemsOf(d))
			return
		}
	}
	e.write("{")
	separator := ""
	for key, value := range d.All() {
		e.write(separator)
		e.text(key)
		e.write(": ")
		e.value(value)
		separator = ", "
	}
	e.write("}")
}

func (e *encoder) dict(items Dict) {
	needsTag := slices.ContainsFunc(items, func(item Item) bool {
		key, isText := textOf(item.Key)
		return !isText || !isPlainKey(key)
	})
	if needsTag {
		e.tagged("dict", func() {
			e.list(len(items), func(i int) { e.values([]any{items[i].Key, items[i].Value}) })
		})
		return
	}
	e.write("{")
	for i, item := range items {
		if i > 0 {
			e.write(", ")
		}
		key, _ := textOf(item.Key)
		e.text(key)
		e.write(": ")
		e.value(item.Value)
	}
	e.write("}")
}
