package datetime

import (
	"slices"
	"strings"
	"time"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
	"taidiff/port/py/re"
)

var (
	monthNames = strings.Fields("january february march april may june july august september october november december")
	dayNames   = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// fieldPatterns holds what each directive reads. Longer readings come first.
var fieldPatterns = map[string]string{
	"Y": `\d{4}`, "G": `\d{4}`, "y": `\d{2}`,
	"m": `1[0-2]|0?[1-9]`,
	"d": `3[01]|[12]\d|[0 ]?[1-9]`,
	"j": `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
	"U": `5[0-3]|[0-4]?\d`, "W": `5[0-3]|[0-4]?\d`, "V": `5[0-3]|0[1-9]|[1-4]?\d`,
	"w": `[0-6]`, "u": `[1-7]`,
	"H": `2[0-3]|[01]?\d`, "I": `1[0-2]|0?[1-9]`, "p": `[ap]m`,
	"M": `[0-5]?\d`, "S": `6[01]|[0-5]?\d`, "f": `[0-9]{1,6}`,
	"z": `(?-i:Z)|[+-]\d\d:?[0-5]\d(?::?[0-5]\d(?:\.\d{1,6})?)?`,
	"B": anyOf(monthNames, 9), "b": anyOf(monthNames, 3), "A": anyOf(dayNames, 9), "a": anyOf(dayNames, 3),
}

// anyOf matches the first letters of any of the names.
func anyOf(names []string, letters int) string {
	var starts []string
	for _, name := range names {
		starts = append(starts, re.Escape(py.Slice(name, 0, letters)))
	}
	return strings.Join(starts, "|")
}

// zoneNames matches "UTC", "GMT" and the local zone's names of this year, the longest first.
func zoneNames() string {
	names := []string{"utc", "gmt"}
	for _, month := range []time.Month{time.January, time.July} {
		name, _ := time.Date(time.Now().Year(), month, 1, 0, 0, 0, 0, time.Local).Zone()
		names = append(names, name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return anyOf(names, len(names[0]))
}

// formatCompiler turns a format into a regular expression with a group for each field, named by its directive.
type formatCompiler struct {
	format  string
	pattern strings.Builder
	fields  []string
	hasDay  bool // whether the format has %d itself
}

func compileFormat(format string) (*re.Pattern, error) {
	c := formatCompiler{format: format}
	if err := c.add(format); err != nil {
		return nil, err
	}
	hasYear := slices.ContainsFunc(c.fields, func(field string) bool { return strings.Contains("YyG", field) })
	if c.hasDay && !hasYear && cpython.StrptimeNeedsYear.Made() {
		return nil, py.Errorf("ValueError", "Day of month directive '%%d' may not be used without a year directive. "+
			"Parsing dates involving a day of month without a year is ambiguous and fails to parse leap day. "+
			"Add a year to the input and format. See https://github.com/python/cpython/issues/70647.")
	}
	return re.Compile(c.pattern.String(), re.IgnoreCase)
}

func (c *formatCompiler) add(format string) (err error) {
	for format != "" && err == nil {
		char, size := py.DecodeRune(format)
		switch {
		case char == '%':
			format, err = c.addDirective(format[1:])
		case py.IsSpace(char):
			c.pattern.WriteString(`\s+`)
			format = py.LStrip(format)
		case char == '\'' && cpython.StrptimeTakesTypography.Made():
			c.pattern.WriteString(`['\u02bc]`)
			format = format[size:]
		default:
			c.pattern.WriteString(re.Escape(format[:size]))
			format = format[size:]
		}
	}
	return err
}

// addDirective reads from just after a "%".
func (c *formatCompiler) addDirective(format string) (rest string, err error) {
	name, rest := cutName(format)
	c.hasDay = c.hasDay || name == "d"
	if longhand := longhandOf(name); longhand != "" {
		return rest, c.add(longhand)
	}
	switch field, pattern := fieldOf(name); {
	case pattern == "":
		return "", c.badDirective(name)
	case field == "":
		c.pattern.WriteString(pattern)
	default:
		c.fields = append(c.fields, field)
		c.pattern.WriteString("(?P<" + field + ">" + pattern + ")")
	}
	return rest, nil
}

// cutName reads the name of a directive. Some Pythons pass over flags and a width before it, and later ones take them
// for a part of an unknown name.
func cutName(format string) (name, rest string) {
	if !cpython.StrptimeKnowsGNUForms.Made() {
		name = py.Slice(format, 0, 1)
		return name, format[len(name):]
	}
	rest = strings.TrimLeft(strings.TrimLeft(format, "-_0^#"), digits)
	if cpython.StrptimeKnowsDateForms.Made() {
		rest = strings.TrimPrefix(rest, ":")
	} else {
		format = rest
	}
	rest = rest[len(py.Slice(rest, 0, 1)):]
	return format[:len(format)-len(rest)], rest
}

// longhandOf returns the directives that one stands for, or "".
func longhandOf(name string) string {
	switch {
	case name == "c":
		return "%a %b %d %H:%M:%S %Y"
	case name == "x", name == "X",
		(name == "r" || name == "R" || name == "T") && cpython.StrptimeKnowsGNUForms.Made(),
		(name == "D" || name == "F") && cpython.StrptimeKnowsDateForms.Made():
		return shorthands[rune(name[0])]
	}
	return ""
}

// fieldOf returns the field that a directive fills, if any, and its pattern. An unknown directive has neither.
func fieldOf(name string) (field, pattern string) {
	if cpython.StrptimeKnowsGNUForms.Made() {
		switch name {
		case "e":
			return "d", fieldPatterns["d"]
		case "P":
			return "p", fieldPatterns["p"]
		case "H", "k":
			return "H", fieldPatterns["H"] + `| \d`
		case "l":
			name = "I"
		}
	}
	if cpython.StrptimeKnowsDateForms.Made() {
		switch name {
		case "n", "t":
			return "", `\s*`
		case "z":
			return "z", fieldPatterns["z"] + "|"
		case ":z":
			return "colon_z", strings.ReplaceAll(fieldPatterns["z"], ":?", ":") + "|"
		}
	}
	switch {
	case name == "I" && cpython.StrptimeTakesTypography.Made():
		return name, fieldPatterns[name] + `| [1-9]`
	case name == "%":
		return "", "%"
	case name == "Z":
		return name, zoneNames()
	}
	return name, fieldPatterns[name]
}

func (c *formatCompiler) badDirective(name string) error {
	isSpace := py.Every(name, py.IsSpace)
	if name == "" || isSpace && cpython.StrptimeNamesStray.Made() {
		return py.Errorf("ValueError", "stray %% in format '%s'", c.format)
	}
	if (isSpace || strings.Contains(`\.^$*+?(){}[]|`, name)) && !cpython.StrptimeNamesStray.Made() {
		name = "%"
	}
	return py.Errorf("ValueError", "'%s' is a bad directive in format '%s'", name, c.format)
}
