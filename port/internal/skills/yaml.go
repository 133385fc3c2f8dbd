package skills

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// No YAML library serves here. The stand-in has none to match it, and one would refuse the many headers that are
// not quite YAML, such as those with ": " in a plain description.
var (
	beforeValue  = regexp.MustCompile(`^(?:[ \t\n]|#.*|(?:!!str|&[\w-]+)[ \t\n])*`)
	blockHeader  = regexp.MustCompile(`^[|>][+-]?([1-9])?[+-]?(?:[ \t]+#.*|[ \t]*)(?:\n|$)`)
	singleQuoted = regexp.MustCompile(`^'((?:[^']|'')*)'`)
	doubleQuoted = regexp.MustCompile(`(?s)^"((?:[^"\\]|\\.)*)"`)
	comment      = regexp.MustCompile(`[ \t\n]#.*`)
	escape       = regexp.MustCompile(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|\n[ \t]*|.)`)
	nullForm     = regexp.MustCompile(`^(?:~|null|Null|NULL)$`)
)

var namedEscapes = map[string]string{
	"0": "\x00", "a": "\a", "b": "\b", "t": "\t", "\t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "e": "\x1b",
	" ": " ", `"`: `"`, "/": "/", `\`: `\`, "N": "\u0085", "_": "\u00a0", "L": "\u2028", "P": "\u2029",
}

// yamlScalar reads what follows the colon of a top-level key, and leaves its white space for the caller to fold.
// What YAML would refuse is read as plain text.
func yamlScalar(source string) string {
	source = source[len(beforeValue.FindString(source)):]
	if header := blockHeader.FindStringSubmatch(source); header != nil {
		indent, _ := strconv.Atoi(header[1]) // It is 0 if the header gives none.
		return blockText(source[len(header[0]):], indent)
	}
	if inner, ok := quotedText(singleQuoted, source); ok {
		return strings.ReplaceAll(inner, "''", "'")
	}
	if inner, ok := quotedText(doubleQuoted, source); ok {
		return text.WellFormed(escape.ReplaceAllStringFunc(inner, unescape))
	}
	return nullForm.ReplaceAllString(withoutComments(source), "")
}

// blockText gives the lines of a block. A comment ends it if it is indented less than they are.
func blockText(body string, indent int) string {
	end := 0
	for line := range strings.Lines(body) {
		content := strings.TrimLeft(line, " \t")
		depth := len(line) - len(content)
		if indent == 0 && content != "\n" {
			indent = max(depth, 1)
		}
		if depth < indent && strings.HasPrefix(content, "#") {
			break
		}
		end += len(line)
	}
	return body[:end]
}

// quotedText gives what is between the quotes, if only comments follow them.
func quotedText(form *regexp.Regexp, source string) (string, bool) {
	match := form.FindStringSubmatch(source)
	if match == nil || withoutComments(source[len(match[0]):]) != "" {
		return "", false
	}
	return match[1], true
}

func withoutComments(s string) string { return py.Strip(comment.ReplaceAllString(s, "")) }

// unescape leaves an escape that YAML does not know as it is.
func unescape(sequence string) string {
	if named, ok := namedEscapes[sequence[1:]]; ok {
		return named
	}
	if sequence[1] == '\n' {
		return ""
	}
	if code, err := strconv.ParseUint(sequence[2:], 16, 32); err == nil && code <= unicode.MaxRune {
		return string(py.AppendRune(nil, rune(code)))
	}
	return sequence
}
