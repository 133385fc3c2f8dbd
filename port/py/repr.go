package py

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Repr is repr(v), without Python's limits on nesting and digits. It panics if v is no Python value.
func Repr(v any) string {
	text, _ := repr(v, limits{off: true}) // only a limit can fail
	return text
}

// Str is str(v), on the terms of [Repr].
func Str(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return Repr(v)
}

// TryRepr is repr(v), and fails where Python does.
func TryRepr(v any) (string, error) { return repr(v, limits{}) }

// TryStr is str(v), and fails where Python does.
func TryStr(v any) (string, error) {
	if s, ok := v.(string); ok {
		return s, nil
	}
	return TryRepr(v)
}

func repr(v any, l limits) (string, error) {
	p := printer{limits: l}
	err := p.value(v)
	return string(p.out), err
}

type printer struct {
	limits
	out []byte
}

const duringRepr = " while getting the repr of an object"

func (p *printer) write(s string) { p.out = append(p.out, s...) }

func (p *printer) value(v any) (err error) {
	switch v := canonical(v).(type) {
	case nil:
		p.write("None")
	case bool:
		if v {
			p.write("True")
		} else {
			p.write("False")
		}
	case *big.Int:
		p.out, err = p.appendInt(p.out, v)
	case float64:
		p.write(formatFloat(v))
	case string:
		p.str(v)
	case []byte:
		p.bytes(v)
	case []any:
		err = p.list(v)
	case *Dict:
		err = p.dict(v)
	default:
		panic(notValue(v))
	}
	return err
}

func (p *printer) list(list []any) error {
	if err := p.enter(duringRepr); err != nil {
		return err
	}
	defer p.leave()
	p.write("[")
	for i, item := range list {
		if i > 0 {
			p.write(", ")
		}
		if err := p.value(item); err != nil {
			return err
		}
	}
	p.write("]")
	return nil
}

func (p *printer) dict(d *Dict) error {
	if err := p.enter(duringRepr); err != nil {
		return err
	}
	defer p.leave()
	p.write("{")
	separator := ""
	for key, value := range d.All() {
		p.write(separator)
		p.str(key)
		p.write(": ")
		if err := p.value(value); err != nil {
			return err
		}
		separator = ", "
	}
	p.write("}")
	return nil
}

func (p *printer) str(s string) {
	quote := quoteFor(s)
	p.out = append(p.out, quote)
	for _, r := range Runes(s) {
		p.char(r, quote, IsPrintable(r))
	}
	p.out = append(p.out, quote)
}

func (p *printer) bytes(data []byte) {
	quote := quoteFor(string(data))
	p.out = append(p.out, 'b', quote)
	for _, b := range data {
		p.char(rune(b), quote, b < utf8.RuneSelf && IsPrintable(rune(b)))
	}
	p.out = append(p.out, quote)
}

func quoteFor(s string) byte {
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		return '"'
	}
	return '\''
}

func (p *printer) char(r rune, quote byte, printable bool) {
	switch {
	case r == rune(quote) || r == '\\':
		p.out = append(p.out, '\\', byte(r))
	case printable:
		p.out = utf8.AppendRune(p.out, r)
	case r == '\n':
		p.write(`\n`)
	case r == '\r':
		p.write(`\r`)
	case r == '\t':
		p.write(`\t`)
	default:
		p.out = appendEscape(p.out, r)
	}
}

func appendEscape(out []byte, r rune) []byte {
	switch {
	case r <= 0xff:
		return fmt.Appendf(out, `\x%02x`, r)
	case r <= 0xffff:
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return fmt.Appendf(out, `\U%08x`, r)
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && size < 1e-4 || size >= 1e16:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
