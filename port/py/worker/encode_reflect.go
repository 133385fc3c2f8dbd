package worker

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"taidiff/port/py"
)

// goValue writes a value of a type that the encoder does not know by name.
func (e *encoder) goValue(v reflect.Value) {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		e.write("null")
		return
	}
	if v.Kind() == reflect.Pointer && isLibraryType(v.Type().Elem()) {
		e.value(v.Elem().Interface())
		return
	}
	if e.marshal(v.Interface()) {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.value(v.Bool())
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case v.CanUint():
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case v.CanFloat():
		e.value(v.Float())
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Pointer && v.Elem().Kind() == reflect.Struct:
		e.structValue(v.Elem())
	case kind == reflect.Pointer:
		e.value(v.Elem().Interface())
	case kind == reflect.Struct:
		e.structValue(v)
	case kind == reflect.Map:
		e.mapValue(v)
	case kind != reflect.Slice && kind != reflect.Array:
		e.fail("a %v has no form in Python", v.Type())
	case v.Type().Elem() == reflect.TypeFor[byte]():
		data := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(data), v)
		e.bytes(data)
	default:
		e.list(v.Len(), func(i int) { e.value(element(v.Index(i))) })
	}
}

// element returns a field or an item. It takes the address where that brings methods with it, as encoding/json does.
func element(v reflect.Value) any {
	switch addressed := withMethods(v); addressed.(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return addressed
	}
	if v.Kind() == reflect.Struct {
		return withMethods(v) // Its own fields may have such methods.
	}
	return v.Interface()
}

// marshal writes a value whose type has a form of its own, and reports whether it has.
func (e *encoder) marshal(value any) bool {
	switch v := value.(type) {
	case big.Int:
		e.bigInt(&v)
	case py.Dict:
		e.pyDict(&v)
	case *Slice:
		e.value(*v)
	case json.Number:
		e.jsonText(value, []byte(cmp.Or(v, "0")), nil)
	case json.Marshaler:
		text, err := v.MarshalJSON()
		e.jsonText(value, text, err)
	case encoding.TextMarshaler:
		text, err := v.MarshalText()
		if err != nil {
			e.fail("a %T cannot be marshalled: %w", value, err)
		}
		e.text(string(text))
	default:
		return false
	}
	return true
}

// jsonText writes the JSON that source gave for itself, as Python would read it.
func (e *encoder) jsonText(source any, text []byte, err error) {
	var value any
	if err == nil {
		value, err = decoder.Loads(string(text))
	}
	if err != nil {
		e.fail("a %T cannot be marshalled: %w", source, err)
		return
	}
	e.value(value)
}

func (e *encoder) structValue(v reflect.Value) {
	fields := fieldsOf(v.Type())
	if len(fields) == 0 && v.NumField() > 0 {
		e.fail("a %v has no exported field; convert it first", v.Type())
		return
	}
	items := make(Dict, 0, len(fields))
	for _, f := range fields {
		content, err := v.FieldByIndexErr(f.index)
		if err != nil || f.omits(content) { // The error means that an embedded pointer is nil.
			continue
		}
		if !content.CanInterface() {
			e.fail("the field %s of a %v is not exported", f.name, v.Type())
			return
		}
		value := element(content)
		if f.quoted && reflect.Indirect(content).IsValid() {
			text, err := json.Marshal(value)
			if err != nil {
				e.fail("the field %s of a %v cannot be marshalled: %w", f.name, v.Type(), err)
			}
			value = string(text)
		}
		items = append(items, Item{f.name, value})
	}
	e.dict(items)
}

func (e *encoder) mapValue(v reflect.Value) {
	items := make(Dict, 0, v.Len())
	for key, value := range v.Seq2() {
		items = append(items, Item{key.Interface(), value.Interface()})
	}
	slices.SortFunc(items, func(a, b Item) int { return compareKeys(a.Key, b.Key) })
	if v.Type().Elem() != memberType {
		e.dict(items)
		return
	}
	e.tagged("set", func() {
		e.list(len(items), func(i int) { e.value(items[i].Key) })
	})
}

// compareKeys gives a map its order: strings and numbers as Python sorts them, and other keys by their encoding.
func compareKeys(a, b any) int {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return strings.Compare(fmt.Sprintf("%T", a), fmt.Sprintf("%T", b))
	}
	if textA, isText := textOf(a); isText {
		textB, _ := textOf(b)
		return strings.Compare(textA, textB)
	}
	switch x, y := reflect.ValueOf(a), reflect.ValueOf(b); {
	case x.CanInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.CanUint():
		return cmp.Compare(x.Uint(), y.Uint())
	case x.CanFloat():
		return cmp.Compare(x.Float(), y.Float())
	}
	return slices.Compare(encoded(a), encoded(b))
}

// textOf returns the str that a dict's key stands for, and whether it is one.
func textOf(key any) (string, bool) {
	if _, isTagged := asTagged(key); isTagged {
		return "", false
	}
	v := reflect.ValueOf(key)
	if v.Kind() == reflect.String {
		return v.String(), true
	}
	switch key := key.(type) {
	case *big.Int:
	case encoding.TextMarshaler:
		if v.Kind() != reflect.Pointer || !v.IsNil() {
			text, err := key.MarshalText()
			return string(text), err == nil // The encoder meets the error again, and reports it.
		}
	}
	return "", false
}
