package py

import (
	"fmt"
	"math"
	"strings"

	"taidiff/port/py/internal/cpython"
)

// maxWidth bounds a width or a precision. Python has no bound but its memory, and Go cannot recover from that.
const maxWidth = 1 << 28

// formatSpec is a parsed format specification: [[fill]align][sign][z][#][0][width][grouping][.precision][kind].
// A rune that was not given is 0.
type formatSpec struct {
	fill             rune // ' ' if not given
	align            rune
	sign             rune
	noNegativeZero   bool
	alternate        bool
	width            int
	grouping         rune
	precision        int // -1 if not given
	fractionGrouping rune
	kind             rune
}

// specReader consumes a specification from the left.
type specReader struct{ rest string }

// take consumes and returns the next character if it is one of choices, which are ASCII. Otherwise it returns 0.
func (r *specReader) take(choices string) rune {
	if r.rest == "" || strings.IndexByte(choices, r.rest[0]) < 0 {
		return 0
	}
	taken := rune(r.rest[0])
	r.rest = r.rest[1:]
	return taken
}

// number consumes decimal digits of any script. It returns -1 if there are none.
func (r *specReader) number() (int, error) {
	n := -1
	for {
		char, size := DecodeRune(r.rest)
		digit, ok := decimalValue(char)
		if !ok {
			return n, nil
		}
		if n > (math.MaxInt-int(digit))/10 {
			return 0, Errorf("ValueError", "Too many decimal digits in format string")
		}
		n = max(n, 0)*10 + int(digit)
		r.rest = r.rest[size:]
	}
}

func (r *specReader) grouping() (rune, error) {
	if strings.HasPrefix(r.rest, ",_") || strings.HasPrefix(r.rest, "_,") {
		return 0, Errorf("ValueError", "Cannot specify both ',' and '_'.")
	}
	return r.take(",_"), nil
}

// parseFormatSpec reads the specification for a value, whose type chooses the defaults.
func parseFormatSpec(text string, value any) (spec formatSpec, err error) {
	r := specReader{text}
	spec = formatSpec{fill: ' ', precision: -1}
	first, size := DecodeRune(text)
	afterFill := specReader{text[size:]}
	spec.align = afterFill.take("<>=^")
	hasFill := spec.align != 0
	if hasFill {
		spec.fill, r = first, afterFill
	} else {
		spec.align = r.take("<>=^")
	}
	spec.sign = r.take("+- ")
	spec.noNegativeZero = r.take("z") != 0
	spec.alternate = r.take("#") != 0
	if !hasFill && r.take("0") != 0 {
		spec.fill = '0'
		if spec.align == 0 && isNumber(value) {
			spec.align = '='
		}
	}
	if spec.width, err = r.number(); err != nil {
		return spec, err
	}
	if spec.grouping, err = r.grouping(); err != nil {
		return spec, err
	}
	if r.take(".") != 0 {
		if err = spec.readPrecision(&r); err != nil {
			return spec, err
		}
	}
	switch {
	case Len(r.rest) > 1:
		return spec, Errorf("ValueError", "Invalid format specifier '%s' for object of type '%s'", text, TypeName(value))
	case r.rest != "":
		spec.kind, _ = DecodeRune(r.rest)
	case !isNumber(value):
		spec.kind = 's'
	case TypeName(value) != "float":
		spec.kind = 'd'
	}
	return spec, spec.checkGrouping()
}

func (spec *formatSpec) readPrecision(r *specReader) (err error) {
	if spec.precision, err = r.number(); err != nil {
		return err
	}
	if cpython.FormatGroupsFraction.Made() {
		if spec.fractionGrouping, err = r.grouping(); err != nil {
			return err
		}
	}
	if spec.precision < 0 && spec.fractionGrouping == 0 {
		return Errorf("ValueError", "Format specifier missing precision")
	}
	return nil
}

func (spec *formatSpec) checkGrouping() error {
	refused := rune(0)
	switch {
	case spec.grouping == '_' && strings.ContainsRune("boxX", spec.kind):
	case spec.grouping != 0 && !strings.ContainsRune("deEfFgG%\x00", spec.kind):
		refused = spec.grouping
	case spec.kind == 'n':
		refused = spec.fractionGrouping
	}
	if refused != 0 {
		return Errorf("ValueError", "Cannot specify '%c' with '%s'.", refused, codeName(spec.kind))
	}
	return nil
}

// checkSize refuses what would not fit in memory.
func (spec *formatSpec) checkSize() error {
	if max(spec.width, spec.precision) > maxWidth {
		return &Error{Type: "MemoryError"}
	}
	return nil
}

// pad fills prefix+body to the width. The alignment "=" puts the fill between the two.
func (spec *formatSpec) pad(prefix, body string, usualAlign rune) string {
	count := missing(prefix+body, spec.width)
	align := spec.align
	if align == 0 {
		align = usualAlign
	}
	switch align {
	case '<':
		return prefix + body + repeat(spec.fill, count)
	case '^':
		return repeat(spec.fill, count/2) + prefix + body + repeat(spec.fill, count-count/2)
	case '=':
		return prefix + repeat(spec.fill, count) + body
	}
	return repeat(spec.fill, count) + prefix + body
}

// codeName is how Python's messages show a format code.
func codeName(code rune) string {
	if ' ' < code && code < 0x80 {
		return string(code)
	}
	return fmt.Sprintf(`\x%x`, code)
}
