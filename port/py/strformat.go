package py

import (
	"math/big"
	"strings"
	"unicode/utf8"
)

// StrFormat is template.format(*args, **kwargs). kwargs may be nil.
//
// A field may index its value, as in "{0[name]}". These values have no attributes, so "{0.real}" always gives an
// AttributeError.
func StrFormat(template string, args []any, kwargs *Dict) (string, error) {
	f := fieldFormatter{args: args, kwargs: kwargs}
	return f.expand(template, 0)
}

// maxFieldNesting is how deep fields may stand inside specifications.
const maxFieldNesting = 1

type fieldFormatter struct {
	args      []any
	kwargs    *Dict
	automatic int  // how many fields have had no name
	numbered  bool // whether a field has had a number
}

// field is {name!conversion:spec}.
type field struct {
	name       string
	conversion rune
	spec       string
}

func (f *fieldFormatter) expand(template string, nesting int) (string, error) {
	if nesting > maxFieldNesting {
		return "", Errorf("ValueError", "Max string recursion exceeded")
	}
	var out strings.Builder
	for {
		at := strings.IndexAny(template, "{}")
		if at < 0 {
			return out.String() + template, nil
		}
		out.WriteString(template[:at])
		brace, rest := template[at:at+1], template[at+1:]
		if strings.HasPrefix(rest, brace) {
			out.WriteString(brace)
			template = rest[1:]
			continue
		}
		if brace == "}" || rest == "" {
			return "", Errorf("ValueError", "Single '%s' encountered in format string", brace)
		}
		next, rest, err := cutField(rest)
		if err != nil {
			return "", err
		}
		text, err := f.render(next, nesting)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		template = rest
	}
}

// cutField reads a field from just after its "{".
func cutField(text string) (f field, rest string, err error) {
	end := fieldNameEnd(text)
	switch {
	case end < 0:
		return f, "", Errorf("ValueError", "expected '}' before end of string")
	case text[end] == '{':
		return f, "", Errorf("ValueError", "unexpected '{' in field name")
	}
	f.name = text[:end]
	r := specReader{text[end:]}
	if r.take("!") != 0 {
		if r.rest == "" {
			return f, "", Errorf("ValueError", "end of string while looking for conversion specifier")
		}
		conversion, size := DecodeRune(r.rest)
		f.conversion, r.rest = conversion, r.rest[size:]
	}
	switch after := r.take(":}"); {
	case after == '}':
		return f, r.rest, nil
	case after == 0 && r.rest != "":
		return f, "", Errorf("ValueError", "expected ':' after conversion specifier")
	}
	depth := 1
	for i := range len(r.rest) {
		switch r.rest[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			f.spec = r.rest[:i]
			return f, r.rest[i+1:], nil
		}
	}
	return f, "", Errorf("ValueError", "unmatched '{' in format spec")
}

// fieldNameEnd finds the first of "{}:!" outside square brackets, or returns -1.
func fieldNameEnd(text string) int {
	inBrackets := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '[' || c == ']':
			inBrackets = c == '['
		case !inBrackets && strings.IndexByte("{}:!", c) >= 0:
			return i
		}
	}
	return -1
}

func (f *fieldFormatter) render(field field, nesting int) (string, error) {
	value, err := f.lookUp(field.name)
	if err == nil && field.conversion != 0 {
		value, err = convert(value, field.conversion)
	}
	if err == nil && strings.Contains(field.spec, "{") {
		field.spec, err = f.expand(field.spec, nesting+1)
	}
	if err != nil {
		return "", err
	}
	return Format(value, field.spec)
}

// convert is str, repr or ascii, by its first letter.
func convert(value any, conversion rune) (string, error) {
	switch conversion {
	case 's':
		return TryStr(value)
	case 'r':
		return TryRepr(value)
	case 'a':
		text, err := TryRepr(value)
		var out []byte
		for _, r := range Runes(text) {
			if r < utf8.RuneSelf {
				out = append(out, byte(r))
			} else {
				out = appendEscape(out, r)
			}
		}
		return string(out), err
	case 0x7f:
		return "", Errorf("ValueError", `Unknown conversion specifier \x7f`)
	}
	return "", Errorf("ValueError", "Unknown conversion specifier %s", codeName(conversion))
}

func (f *fieldFormatter) lookUp(name string) (any, error) {
	first, rest := cutFieldPart(name)
	value, err := f.argument(first)
	for err == nil && rest != "" {
		var part string
		opener := rest[0]
		switch opener {
		case '.':
			part, rest = cutFieldPart(rest[1:])
		case '[':
			var closed bool
			if part, rest, closed = strings.Cut(rest[1:], "]"); !closed {
				return nil, Errorf("ValueError", "Missing ']' in format string")
			}
		default:
			return nil, Errorf("ValueError", "Only '.' or '[' may follow ']' in format field specifier")
		}
		if part == "" {
			return nil, Errorf("ValueError", "Empty attribute in format string")
		}
		if opener == '.' {
			return nil, Errorf("AttributeError", "'%s' object has no attribute '%s'", TypeName(value), part)
		}
		var index int
		if index, err = fieldIndex(part); err == nil {
			value, err = item(value, part, index)
		}
	}
	return value, err
}

func cutFieldPart(name string) (part, rest string) {
	if end := strings.IndexAny(name, ".["); end >= 0 {
		return name[:end], name[end:]
	}
	return name, ""
}

// fieldIndex is the number that a part of a field's name spells, or -1.
func fieldIndex(part string) (int, error) {
	r := specReader{part}
	index, err := r.number()
	if r.rest != "" {
		return -1, err
	}
	return index, err
}

func (f *fieldFormatter) argument(name string) (any, error) {
	index, err := fieldIndex(name)
	switch {
	case err != nil:
		return nil, err
	case name == "" && f.numbered:
		return nil, Errorf("ValueError", "cannot switch from manual field specification to automatic field numbering")
	case name == "":
		index = f.automatic
		f.automatic++
	case index < 0:
		return item(f.kwargs, name, -1)
	case f.automatic > 0:
		return nil, Errorf("ValueError", "cannot switch from automatic field numbering to manual field specification")
	default:
		f.numbered = true
	}
	if index >= len(f.args) {
		return nil, Errorf("IndexError", "Replacement index %d out of range for positional args tuple", index)
	}
	return f.args[index], nil
}

// item is container[index], or container[key] if index is negative.
func item(container any, key string, index int) (any, error) {
	switch container := canonical(container).(type) {
	case *Dict:
		if index >= 0 {
			return nil, Errorf("KeyError", "%d", index)
		}
		if value, found := container.Get(key); found {
			return value, nil
		}
		return nil, Errorf("KeyError", "%s", Repr(key))
	case string:
		if index < 0 {
			return nil, Errorf("TypeError", "string indices must be integers, not 'str'")
		}
		return At(container, big.NewInt(int64(index)))
	case []any:
		return element(container, index, "list", "list index out of range")
	case []byte:
		b, err := element(container, index, "byte", "index out of range")
		return int(b), err
	}
	return nil, Errorf("TypeError", "'%s' object is not subscriptable", TypeName(container))
}

func element[T any](items []T, index int, noun, outOfRange string) (none T, err error) {
	switch {
	case index < 0:
		return none, Errorf("TypeError", "%s indices must be integers or slices, not str", noun)
	case index >= len(items):
		return none, &Error{Type: "IndexError", Message: outOfRange}
	}
	return items[index], nil
}
