package py

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/port/py/internal/cpython"
)

// Percent is template % args. One argument stands for itself, so a *[Dict] fills "%(name)s". Any other number of
// them is a tuple. Widths have the bound that [Format] states.
func Percent(template string, args ...any) (string, error) {
	f := percentFormatter{specReader: specReader{template}, template: template, args: args}
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(f.rest, "%")
		out.WriteString(literal)
		if !found {
			break
		}
		f.rest = rest
		text, err := f.directive()
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	if f.used < len(args) && !f.hasMapping() {
		return "", percentError("TypeError", "not all arguments converted during string formatting",
			fmt.Sprintf("… (required %d, got %d)", f.used, len(args)))
	}
	return out.String(), nil
}

type percentFormatter struct {
	specReader
	template string
	args     []any
	used     int     // how many of args are taken
	start    int     // the byte offset of this directive's "%"
	key      *string // this directive's mapping key
	keyed    bool    // whether any directive has had one
}

// percentError has the old message, or the one that names the place. In that, a leading "…" stands for the old one.
func percentError(class, old, placed string) error {
	if !cpython.PercentNamesPlace.Made() {
		return &Error{Type: class, Message: old}
	}
	if addition, ok := strings.CutPrefix(placed, "…"); ok {
		placed = old + addition
	}
	return &Error{Type: class, Message: placed}
}

// syntaxError is about this directive.
func (f *percentFormatter) syntaxError(old, placed string) error {
	return percentError("ValueError", old, placed+f.position(f.start))
}

func (f *percentFormatter) position(offset int) string {
	return " at position " + strconv.Itoa(Len(f.template[:offset]))
}

// argumentError is about the argument that was taken last.
func (f *percentFormatter) argumentError(class, old, placed string) error {
	which := ""
	if f.key != nil {
		which = " " + Repr(*f.key)
	} else if len(f.args) != 1 {
		which = " " + strconv.Itoa(f.used)
	}
	return percentError(class, old, "format argument"+which+": "+placed)
}

// hasMapping reports whether the right side can be subscripted, which is all that Python asks of a mapping.
func (f *percentFormatter) hasMapping() bool {
	if len(f.args) != 1 {
		return false
	}
	name := TypeName(f.args[0])
	return name == "dict" || name == "list" || name == "bytes"
}

func (f *percentFormatter) next() (any, error) {
	if f.used == len(f.args) {
		return nil, percentError("TypeError", "not enough arguments for format string", fmt.Sprintf("… (got %d)", len(f.args)))
	}
	f.used++
	return f.args[f.used-1], nil
}

// directive renders what follows a "%".
func (f *percentFormatter) directive() (string, error) {
	f.start, f.key = len(f.template)-len(f.rest)-1, nil
	if f.take("%") != 0 {
		return "%", nil
	}
	if f.take("(") != 0 {
		return f.keyedDirective()
	}
	if f.keyed && cpython.PercentNamesPlace.Made() {
		return "", f.syntaxError("", "format requires a parenthesised mapping key")
	}
	return f.conversion()
}

func (f *percentFormatter) keyedDirective() (string, error) {
	if !f.hasMapping() {
		name := "tuple"
		if len(f.args) == 1 {
			name = TypeName(f.args[0])
		}
		return "", percentError("TypeError", "format requires a mapping", "…, not "+name)
	}
	end := 0
	for depth := 1; depth > 0; end++ {
		switch {
		case end == len(f.rest):
			return "", f.syntaxError("incomplete format key", "stray % or incomplete format key")
		case f.rest[end] == '(':
			depth++
		case f.rest[end] == ')':
			depth--
		}
	}
	f.key, f.rest, f.keyed = new(f.rest[:end-1]), f.rest[end:], true
	value, err := item(f.args[0], *f.key, -1)
	if err != nil {
		return "", err
	}
	mapping := f.args
	f.args, f.used = []any{value}, 0
	defer func() { f.args = mapping }()
	return f.conversion()
}

// conversion reads [flags][width][.precision][length]type, and renders the next argument by it.
func (f *percentFormatter) conversion() (text string, err error) {
	spec := formatSpec{fill: ' ', precision: -1}
	flags := f.rest[:len(f.rest)-len(strings.TrimLeft(f.rest, "-+ #0"))]
	f.rest = f.rest[len(flags):]
	if spec.width, err = f.size("width", "ssize_t", math.MaxInt); err != nil {
		return "", err
	}
	if f.take(".") != 0 {
		if spec.precision, err = f.size("precision", "int", math.MaxInt32); err != nil {
			return "", err
		}
		spec.precision = max(spec.precision, 0)
	}
	f.take("hlL")
	if f.rest == "" {
		return "", f.syntaxError("incomplete format", "stray %")
	}
	kind, size := DecodeRune(f.rest)
	spec.kind, f.rest = kind, f.rest[size:]
	spec.applyPercentFlags(flags)
	value, err := f.next()
	if err != nil {
		return "", err
	}
	return f.render(spec, canonical(value))
}

func (spec *formatSpec) applyPercentFlags(flags string) {
	spec.align = '>'
	if strings.Contains(flags, "-") || spec.width < 0 {
		spec.align, spec.width = '<', max(spec.width, -spec.width)
	}
	if strings.ContainsRune("srac", spec.kind) {
		return
	}
	if strings.Contains(flags, "0") && spec.align == '>' {
		spec.align, spec.fill = '=', '0'
	}
	if strings.Contains(flags, "+") {
		spec.sign = '+'
	} else if strings.Contains(flags, " ") {
		spec.sign = ' '
	}
	spec.alternate = strings.Contains(flags, "#")
}

// size reads a width or a precision: digits, or "*" for the next argument. Python keeps it in the C type cType.
func (f *percentFormatter) size(name, cType string, most int64) (int, error) {
	if f.take("*") == 0 {
		var digits string
		digits, f.rest = cutDigits(f.rest)
		n, err := strconv.ParseInt(cmp.Or(digits, "0"), 10, 64)
		if err != nil || n > most {
			return 0, f.syntaxError(name+" too big", "…")
		}
		return int(n), nil
	}
	if f.key != nil && cpython.PercentNamesPlace.Made() {
		return 0, f.syntaxError("", "* cannot be used with a parenthesised mapping key")
	}
	if len(f.args) == 1 && cpython.PercentNamesPlace.Made() {
		f.used = 1 // Python sees at once that nothing would be left to format.
	}
	value, err := f.next()
	if err != nil {
		return 0, err
	}
	n, isInt := asInt(value)
	switch {
	case !isInt:
		return 0, f.argumentError("TypeError", "* wants int", "* requires int, not "+TypeName(value))
	case !n.IsInt64() || n.Int64() > most || n.Int64() < -most-1:
		return 0, f.argumentError("OverflowError", "Python int too large to convert to C "+cType, "too big for "+name)
	}
	return int(n.Int64()), nil
}

func (f *percentFormatter) render(spec formatSpec, value any) (string, error) {
	switch spec.kind {
	case 's', 'r', 'a':
		text, err := convert(value, spec.kind)
		if err != nil {
			return "", err
		}
		return spec.text(text)
	case 'c':
		return f.character(spec, value)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return f.integer(spec, value)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if !isNumber(value) {
			return "", f.argumentError("TypeError", "must be real number, not "+TypeName(value),
				fmt.Sprintf("%%%c requires a real number, not %s", spec.kind, TypeName(value)))
		}
		x, err := Float(value)
		if err != nil {
			return "", err
		}
		return spec.float(x)
	}
	return "", f.unsupported(spec.kind)
}

func (f *percentFormatter) integer(spec formatSpec, value any) (string, error) {
	wanted, fits := "a real number", isNumber(value)
	if strings.ContainsRune("oxX", spec.kind) {
		wanted = "an integer"
		_, fits = asInt(value)
	}
	if !fits {
		return "", f.argumentError("TypeError",
			fmt.Sprintf("%%%c format: %s is required, not %s", spec.kind, wanted, TypeName(value)),
			fmt.Sprintf("%%%c requires %s, not %s", spec.kind, wanted, TypeName(value)))
	}
	n, err := Int(value)
	if err != nil {
		return "", err
	}
	prefix, digits, err := spec.intDigits(n)
	if err != nil {
		return "", err
	}
	return spec.pad(prefix, RJust(digits, spec.precision, '0'), '>'), nil
}

func (f *percentFormatter) character(spec formatSpec, value any) (string, error) {
	spec.precision = -1
	if n, isInt := asInt(value); isInt {
		if !isCodePoint(n) {
			return "", f.argumentError("OverflowError", "%c arg not in range(0x110000)", "%c argument not in range(0x110000)")
		}
		return spec.character(n)
	}
	got := TypeName(value)
	if text, isText := value.(string); isText {
		if Len(text) == 1 {
			return spec.text(text)
		}
		got = fmt.Sprintf("a string of length %d", Len(text))
	}
	old := "%c requires int or char"
	if cpython.PercentCNamesValue.Made() {
		old = "%c requires an int or a unicode character, not " + got
	}
	return "", f.argumentError("TypeError", old, "%c requires an integer or a unicode character, not "+got)
}

// unsupported is the error for the type character that was just read.
func (f *percentFormatter) unsupported(kind rune) error {
	offset := len(f.template) - len(f.rest) - len(repeat(kind, 1))
	shown := '?'
	if 0x1f <= kind && kind <= '~' {
		shown = kind
	}
	old := fmt.Sprintf("unsupported format character '%c' (%#x) at index %d", shown, kind, Len(f.template[:offset]))
	name := fmt.Sprintf("U+%04X", kind)
	switch {
	case kind < utf8.RuneSelf && IsAlpha(kind):
		return f.syntaxError(old, "unsupported format %"+string(kind))
	case kind == '\'':
		name = `"'"`
	case kind < utf8.RuneSelf && IsPrintable(kind):
		name = "'" + string(kind) + "'"
	case IsPrintable(kind):
		name = fmt.Sprintf("'%c' (%s)", kind, name)
	}
	return percentError("ValueError", old,
		"stray %"+f.position(f.start)+" or unexpected format character "+name+f.position(offset))
}
