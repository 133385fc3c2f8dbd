package py

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"

	"taidiff/port/py/internal/cpython"
)

// Encoder holds the options of json.dumps. The zero value has Python's defaults.
type Encoder struct {
	Indent     *string    // indent=2 is new("  "); nil is None
	Separators *[2]string // after an item and after a key; nil is None
	SortKeys   bool
	Unicode    bool // ensure_ascii=False
	RefuseNaN  bool // allow_nan=False
	NoLimits   bool // lift Python's limits on nesting and on an integer's digits
}

// Dumps is json.dumps(v), without Python's limits on nesting and digits. It panics if v holds bytes
// or what is no Python value.
func Dumps(v any) string {
	text, err := Encoder{NoLimits: true}.Dumps(v)
	if err != nil {
		panic("py.Dumps: " + err.Error())
	}
	return text
}

// Dumps is json.dumps(v) with e's options. It panics if v holds what is no Python value.
func (e Encoder) Dumps(v any) (string, error) {
	w := jsonWriter{Encoder: e, limits: limits{off: e.NoLimits}, afterItem: ", ", afterKey: ": "}
	if e.Separators != nil {
		w.afterItem, w.afterKey = e.Separators[0], e.Separators[1]
	} else if e.Indent != nil {
		w.afterItem = ","
	}
	w.out = make([]byte, 0, 256)
	if err := w.value(v); err != nil {
		return "", err
	}
	return string(w.out), nil
}

type jsonWriter struct {
	Encoder
	limits
	afterItem, afterKey string
	out                 []byte
}

func (w *jsonWriter) write(s string) { w.out = append(w.out, s...) }

func (w *jsonWriter) value(v any) (err error) {
	switch v := canonical(v).(type) {
	case nil:
		w.write("null")
	case bool:
		if v {
			w.write("true")
		} else {
			w.write("false")
		}
	case *big.Int:
		w.out, err = w.appendInt(w.out, v)
	case float64:
		err = w.float(v)
	case string:
		w.str(v)
	case []any:
		err = w.container("[", "]", len(v), func(i int) error { return w.value(v[i]) })
	case *Dict:
		err = w.object(v)
	default:
		err = Errorf("TypeError", "Object of type %s is not JSON serializable", TypeName(v))
	}
	return err
}

func (w *jsonWriter) object(d *Dict) error {
	keys := d.Keys()
	if w.SortKeys {
		slices.Sort(keys)
	}
	return w.container("{", "}", len(keys), func(i int) error {
		w.str(keys[i])
		w.write(w.afterKey)
		return w.value(d.entries[d.find(keys[i])].value)
	})
}

func (w *jsonWriter) container(open, end string, count int, item func(i int) error) error {
	if err := w.enter(" while encoding a JSON object"); err != nil {
		return err
	}
	w.write(open)
	for i := range count {
		if i > 0 {
			w.write(w.afterItem)
		}
		w.newline()
		if err := item(i); err != nil {
			return err
		}
	}
	w.leave()
	if count > 0 {
		w.newline()
	}
	w.write(end)
	return nil
}

func (w *jsonWriter) newline() {
	if w.Indent != nil {
		w.write("\n")
		w.write(strings.Repeat(*w.Indent, w.depth))
	}
}

func (w *jsonWriter) float(f float64) error {
	const refusal = "Out of range float values are not JSON compliant"
	switch {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		w.write(formatFloat(f))
	case w.RefuseNaN && (w.Indent != nil || cpython.JSONNamesBadFloat.Made()):
		return Errorf("ValueError", "%s: %s", refusal, formatFloat(f))
	case w.RefuseNaN:
		return Errorf("ValueError", refusal)
	case f > 0:
		w.write("Infinity")
	case f < 0:
		w.write("-Infinity")
	default:
		w.write("NaN")
	}
	return nil
}

// Each character of jsonEscaped is written as a backslash and the same place of jsonEscapes.
const (
	jsonEscaped = "\"\\\b\f\n\r\t"
	jsonEscapes = `"\bfnrt`
)

func (w *jsonWriter) str(s string) {
	w.write(`"`)
	for _, r := range Runes(s) {
		switch {
		case r >= ' ' && r <= '~' && r != '"' && r != '\\':
			w.out = append(w.out, byte(r))
		case r <= '~' && strings.ContainsRune(jsonEscaped, r):
			w.out = append(w.out, '\\', jsonEscapes[strings.IndexRune(jsonEscaped, r)])
		case r > '~' && w.Unicode:
			w.out = AppendRune(w.out, r)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			w.codeUnit(high)
			w.codeUnit(low)
		default:
			w.codeUnit(r)
		}
	}
	w.write(`"`)
}

func (w *jsonWriter) codeUnit(r rune) {
	const hex = "0123456789abcdef"
	w.out = append(w.out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
