package text

import (
	"regexp"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/html"
)

const htmlSpace = " \t\n\r\f"

// Eight digits are already past the last code point, and html.Unescape refuses thousands.
var decimalReference = regexp.MustCompile(`&#0*([0-9]{1,8})[0-9]*`)

type htmlTag struct {
	name       string
	closing    bool
	attributes map[string]string
}

// scanHTML reports unescaped text and tags. Markup that is never closed takes the rest of the source with it.
func scanHTML(source string, onText func(string), onTag func(htmlTag)) {
	for source != "" {
		start := findMarkup(source)
		onText(unescapeHTML(source[:start]))
		source = source[start:]
		switch {
		case source == "":
		case strings.HasPrefix(source, "<!--"):
			_, source, _ = strings.Cut(source[2:], "-->")
		case source[1] == '!' || source[1] == '?':
			_, source, _ = strings.Cut(source, ">")
		default:
			tag, rest, closed := readTag(source)
			source = rest
			if !tag.closing && (tag.name == "script" || tag.name == "style" || tag.name == "template") {
				source = skipToEndTag(source, tag.name)
			} else if closed {
				onTag(tag)
			}
		}
	}
}

// findMarkup gives the offset of the first "<" that opens markup, or the length of s.
func findMarkup(s string) int {
	isLetter := func(at int) bool { return at < len(s) && 'a' <= s[at]|0x20 && s[at]|0x20 <= 'z' }
	for i := range len(s) - 1 {
		if s[i] == '<' && (s[i+1] == '!' || s[i+1] == '?' || isLetter(i+1) || s[i+1] == '/' && isLetter(i+2)) {
			return i
		}
	}
	return len(s)
}

func readTag(s string) (tag htmlTag, rest string, closed bool) {
	s, tag.closing = strings.CutPrefix(s[1:], "/")
	name, s := cutAtAny(s, 1, htmlSpace+"/>")
	tag.name, tag.attributes = py.Lower(name), map[string]string{}
	for {
		s = strings.TrimLeft(s, htmlSpace+"/")
		if s == "" || s[0] == '>' {
			rest, closed = strings.CutPrefix(s, ">")
			return tag, rest, closed
		}
		var value string
		name, s = cutAtAny(s, 1, htmlSpace+"/>=")
		if after, ok := strings.CutPrefix(strings.TrimLeft(s, htmlSpace), "="); ok {
			value, s = readAttributeValue(strings.TrimLeft(after, htmlSpace))
		}
		if _, seen := tag.attributes[py.Lower(name)]; !seen {
			tag.attributes[py.Lower(name)] = unescapeHTML(value)
		}
	}
}

func readAttributeValue(s string) (value, rest string) {
	if strings.HasPrefix(s, `"`) || strings.HasPrefix(s, "'") {
		value, rest, _ = strings.Cut(s[1:], s[:1])
		return value, rest
	}
	return cutAtAny(s, 0, htmlSpace+">")
}

// cutAtAny parts s before the first of stops that comes after its first skip bytes.
func cutAtAny(s string, skip int, stops string) (before, rest string) {
	if at := strings.IndexAny(s[skip:], stops); at >= 0 {
		return s[:skip+at], s[skip+at:]
	}
	return s, ""
}

func skipToEndTag(s, name string) string {
	end := len("</") + len(name)
	for ; len(s) > end; s = s[1:] {
		if s[:2] == "</" && strings.EqualFold(s[2:end], name) && strings.IndexByte(htmlSpace+"/>", s[end]) >= 0 {
			return s
		}
	}
	return ""
}

func unescapeHTML(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	s, _ = html.Unescape(decimalReference.ReplaceAllString(s, "&#$1")) // only a long number makes it fail
	return s
}
