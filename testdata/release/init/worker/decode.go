package main

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// decode reads a request. encoding/json would lose key order, large integers, NaN and lone surrogates.
// diffrun writes only whole JSON, so anything else is a panic.
func decode(line []byte) any { return (&decoder{string(line)}).value() }

type decoder struct{ rest string }

// take skips what separates values, and then a token if it comes next.
func (d *decoder) take(token string) (found bool) {
	d.rest, found = strings.CutPrefix(strings.TrimLeft(d.rest, " \t\r\n,:"), token)
	return found
}

func (d *decoder) value() any {
	switch {
	case d.take(`"`):
		return d.text()
	case d.take("["):
		items := []any{}
		for !d.take("]") {
			items = append(items, d.value())
		}
		return items
	case d.take("{"):
		dict := Dict{}
		for !d.take("}") {
			dict = append(dict, Item{d.value(), d.value()})
		}
		return untag(dict)
	case d.take("null"):
		return nil
	case d.take("true"):
		return true
	case d.take("false"):
		return false
	}
	return d.number()
}

func (d *decoder) number() any {
	end := strings.IndexAny(d.rest, " \t\r\n,]}")
	if end < 0 {
		panic("the request is cut short")
	}
	token := d.rest[:end]
	d.rest = d.rest[end:]
	if n, err := strconv.Atoi(token); err == nil {
		return n
	}
	if n, ok := new(big.Int).SetString(token, 10); ok {
		return n
	}
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		panic("the request is not JSON: " + err.Error())
	}
	return f
}

func (d *decoder) text() string {
	var out []byte
	for {
		end := strings.IndexAny(d.rest, `"\`)
		out, d.rest = append(out, d.rest[:end]...), d.rest[end:]
		switch {
		case d.rest[0] == '"':
			d.rest = d.rest[1:]
			return string(out)
		case d.rest[1] != 'u':
			out, d.rest = append(out, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, d.rest[1])]), d.rest[2:]
			continue
		}
		r := escaped(d.rest)
		d.rest = d.rest[6:]
		if pair := utf16.DecodeRune(r, escaped(d.rest)); pair != utf8.RuneError {
			r, d.rest = pair, d.rest[6:]
		}
		if utf16.IsSurrogate(r) {
			out = append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
}

// escaped returns the code unit of the \u escape that begins s, or 0 if none does.
func escaped(s string) rune {
	if len(s) < 6 || s[:2] != `\u` {
		return 0
	}
	unit, _ := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit)
}

// untag undoes {"$py": kind, "v": ...}. A kind with no Go form, such as a slice, stays as that Dict.
func untag(dict Dict) any {
	inner := dict.Get("v")
	items, _ := inner.([]any)
	switch dict.Get("$py") {
	case "tuple":
		return items
	case "set":
		return Set(items)
	case "bytes":
		data := []byte{}
		for _, code := range inner.(string) {
			data = append(data, byte(code))
		}
		return data
	case "str":
		var joined strings.Builder
		for _, piece := range items {
			joined.WriteString(piece.(string))
		}
		return joined.String()
	case "dict":
		dict = Dict{}
		for _, item := range items {
			dict = append(dict, Item{item.([]any)[0], item.([]any)[1]})
		}
	}
	return dict
}
