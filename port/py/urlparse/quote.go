// Package urlparse is Python's urllib.parse, over the strings of package py. Text is always UTF-8.
//
// # Example
//
//	fmt.Println(urlparse.Quote("a b/c:d", "/"))
//	fmt.Println(urlparse.Join("http://example.test/a/b", "../50%"))
//	// Output:
//	// a%20b/c%3Ad <nil>
//	// http://example.test/50% <nil>
package urlparse

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"taidiff/port/py"
)

// Quote is quote(s, safe). It fails on a lone surrogate.
func Quote(s, safe string) (string, error) {
	data, err := py.Encode(s)
	return QuoteBytes(data, safe), err
}

// QuotePlus is quote_plus(s, safe). It fails on a lone surrogate.
func QuotePlus(s, safe string) (string, error) {
	data, err := py.Encode(s)
	return QuotePlusBytes(data, safe), err
}

// QuoteBytes is quote(data, safe).
func QuoteBytes(data []byte, safe string) string {
	const digits = "0123456789ABCDEF"
	safe += ".-~"
	out := make([]byte, 0, len(data))
	for _, b := range data {
		if b < utf8.RuneSelf && (py.IsWord(rune(b)) || strings.IndexByte(safe, b) >= 0) {
			out = append(out, b)
		} else {
			out = append(out, '%', digits[b>>4], digits[b&15])
		}
	}
	return string(out)
}

// QuotePlusBytes is quote_plus(data, safe).
func QuotePlusBytes(data []byte, safe string) string {
	return strings.ReplaceAll(QuoteBytes(data, safe+" "), " ", "+")
}

// Unquote is unquote(s).
func Unquote(s string) string {
	text, _ := UnquoteWith(s, py.Replace) // this handler takes everything
	return text
}

// UnquoteWith is unquote(s, errors=handler). As in Python, each run of ASCII is decoded by itself.
func UnquoteWith(s string, handler py.Handler) (string, error) {
	var out strings.Builder
	for s != "" {
		var data []byte
		for s != "" && s[0] < utf8.RuneSelf {
			b, size := firstByte(s)
			data, s = append(data, b), s[size:]
		}
		text, err := handler.Decode(data)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		for ; s != "" && s[0] >= utf8.RuneSelf; s = s[1:] {
			out.WriteByte(s[0])
		}
	}
	return out.String(), nil
}

// firstByte reads an escape, or else one byte as it is.
func firstByte(s string) (b byte, size int) {
	if size = len("%00"); s[0] == '%' && len(s) >= size {
		if decoded, err := hex.DecodeString(s[1:size]); err == nil {
			return decoded[0], size
		}
	}
	return s[0], 1
}

// Encode is urlencode(query, doseq, safe).
func Encode(query *py.Dict, doseq bool, safe string) (string, error) {
	var fields []string
	for key, value := range query.All() {
		name, err := QuotePlus(key, safe)
		if err != nil {
			return "", err
		}
		values := []any{value}
		if doseq {
			values = spread(value)
		}
		for _, item := range values {
			text, err := quoteValue(item, safe)
			if err != nil {
				return "", err
			}
			fields = append(fields, name+"="+text)
		}
	}
	return strings.Join(fields, "&"), nil
}

// spread gives the items of a list, the keys of a dict, or else the value alone.
func spread(value any) []any {
	switch v := value.(type) {
	case []any:
		return v
	case *py.Dict:
		return spread(v.Keys())
	case []string:
		items := make([]any, len(v))
		for i, s := range v {
			items[i] = s
		}
		return items
	}
	return []any{value}
}

func quoteValue(value any, safe string) (string, error) {
	if data, ok := value.([]byte); ok {
		return QuotePlusBytes(data, safe), nil
	}
	text, err := py.TryStr(value)
	if err != nil {
		return "", err
	}
	return QuotePlus(text, safe)
}
