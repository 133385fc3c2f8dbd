package main

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxDepth = 2000

// encode writes a value so that Python would see the same. encoding/json would not:
//
//	float64           always a float: 1.0, NaN, Infinity
//	integers, big.Int exact at any size
//	string            bytes that are not UTF-8 become surrogates, as with surrogateescape, and never U+FFFD
//	[]byte            bytes
//	other slices      a list or tuple; a nil slice is empty. For None, return nil or a nil pointer
//	Dict, Set         a dict in its order, a set
//	struct            a dataclass: its exported fields in order, named by their json tags
//	map               refused, since it has no order
func encode(v any) string {
	var e encoder
	e.value(v, 0)
	return e.String()
}

type encoder struct{ strings.Builder }

func (e *encoder) value(v any, depth int) {
	if depth > maxDepth {
		refuse("the value contains itself, or is nested over %d deep", maxDepth)
	}
	switch v := v.(type) {
	case nil:
		e.WriteString("null")
	case big.Int:
		e.WriteString(v.String())
	case Dict:
		e.dict(v, depth)
	case Set:
		e.tagged("set", []any(v), depth)
	default:
		e.reflected(reflect.ValueOf(v), depth)
	}
}

func (e *encoder) reflected(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.WriteString(strconv.FormatBool(v.Bool()))
	case v.CanInt():
		e.WriteString(strconv.FormatInt(v.Int(), 10))
	case v.CanUint():
		e.WriteString(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		e.WriteString(float(v.Float()))
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Pointer && v.IsNil():
		e.WriteString("null")
	case kind == reflect.Pointer:
		e.value(v.Elem().Interface(), depth+1)
	case kind == reflect.Struct:
		e.dict(fields(v), depth)
	case kind == reflect.Map:
		refuse("a %v has no order, and a Python dict has; return a Dict", v.Type())
	case kind != reflect.Slice && kind != reflect.Array:
		refuse("a %v cannot travel", v.Type())
	case v.Type().Elem().Kind() == reflect.Uint8:
		codes := make([]rune, v.Len())
		for i := range codes {
			codes[i] = rune(v.Index(i).Uint())
		}
		e.tagged("bytes", string(codes), depth)
	default:
		e.WriteByte('[')
		for i := 0; i < v.Len(); i++ {
			e.comma(i)
			e.value(v.Index(i).Interface(), depth+1)
		}
		e.WriteByte(']')
	}
}

func (e *encoder) comma(index int) {
	if index > 0 {
		e.WriteByte(',')
	}
}

func (e *encoder) tagged(kind string, v any, depth int) {
	e.WriteString(`{"$py":"` + kind + `","v":`)
	e.value(v, depth+1)
	e.WriteByte('}')
}

func float(f float64) string {
	text := strconv.FormatFloat(f, 'g', -1, 64)
	switch {
	case math.IsInf(f, 0):
		return strings.TrimPrefix(text, "+") + "inity"
	case math.IsNaN(f) || strings.ContainsAny(text, ".e"):
		return text
	}
	return text + ".0"
}

func fields(v reflect.Value) Dict {
	var d Dict
	for i := 0; i < v.NumField(); i++ {
		field := v.Type().Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		if field.IsExported() && name != "-" {
			d = append(d, Item{name, v.Field(i).Interface()})
		}
	}
	if len(d) == 0 && v.NumField() > 0 {
		refuse("a %v has no exported field; convert it first", v.Type())
	}
	return d
}

func (e *encoder) dict(d Dict, depth int) {
	pairs, plain := make([][2]any, len(d)), true
	for i, item := range d {
		key := reflect.ValueOf(item.Key)
		plain = plain && key.Kind() == reflect.String && key.String() != "$py" && len(quote(key.String())) == 1
		pairs[i] = [2]any{item.Key, item.Value}
	}
	if !plain {
		e.tagged("dict", pairs, depth)
		return
	}
	e.WriteByte('{')
	for i, item := range d {
		e.comma(i)
		e.value(item.Key, depth+1)
		e.WriteByte(':')
		e.value(item.Value, depth+1)
	}
	e.WriteByte('}')
}

func (e *encoder) text(s string) {
	if pieces := quote(s); len(pieces) == 1 {
		e.WriteString(pieces[0])
	} else {
		e.WriteString(`{"$py":"str","v":[` + strings.Join(pieces, ",") + "]}")
	}
}

// quote returns s as JSON strings, cut wherever a reader would join two surrogates.
func quote(s string) (pieces []string) {
	out, afterHigh := []byte{'"'}, false
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
			r, size = 0xD000|rune(s[1]&0x3F)<<6|rune(s[2]&0x3F), 3
		} else if r == utf8.RuneError && size == 1 {
			r = 0xDC00 + rune(s[0])
		}
		high, low := r >= 0xD800 && r < 0xDC00, r >= 0xDC00 && r < 0xE000
		if afterHigh && low {
			pieces, out = append(pieces, string(out)+`"`), []byte{'"'}
		}
		if high || low || r < ' ' || r == '"' || r == '\\' {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, s[:size]...)
		}
		s, afterHigh = s[size:], high
	}
	return append(pieces, string(out)+`"`)
}
