package re

import (
	"slices"
	"strings"

	"taidiff/port/py"
)

// template is a parsed replacement: texts[0], the group groups[0], texts[1] and so on.
type template struct {
	texts  []string
	groups []int
}

func (t template) expand(match *Match) string {
	if len(t.groups) == 0 {
		return t.texts[0]
	}
	var out strings.Builder
	for i, group := range t.groups {
		out.WriteString(t.texts[i])
		out.WriteString(match.Group(group))
	}
	out.WriteString(t.texts[len(t.groups)])
	return out.String()
}

// parseTemplate takes the names of the pattern's groups, by number.
func parseTemplate(source string, names []string) (t template, err error) {
	defer catch(&err)
	s := scanner{source: source}
	s.seek(0)
	var text []byte
	addGroup := func(group, offset int) {
		if group >= len(names) {
			s.fail(offset, "invalid group reference %d", group)
		}
		t.texts, t.groups = append(t.texts, string(text)), append(t.groups, group)
		text = text[:0]
	}
	for s.peek() != "" {
		start := s.at
		token := s.next()
		switch {
		case token[0] != '\\':
			text = append(text, token...)
		case token == `\g`:
			addGroup(s.templateGroup(names))
		case isOneOf(token[1:], digits):
			if char, group := s.numericEscape(token); group > 0 {
				addGroup(group, start+1)
			} else {
				text = py.AppendRune(text, char)
			}
		case controlEscapes[token] != 0:
			text = py.AppendRune(text, controlEscapes[token])
		default:
			s.refuseLetter(token)
			text = append(text, token...)
		}
	}
	t.texts = append(t.texts, string(text))
	return t, nil
}

// templateGroup reads what follows \g.
func (s *scanner) templateGroup(names []string) (group, offset int) {
	if !s.accept("<") {
		s.fail(s.at, "missing <")
	}
	name, offset := s.name(">", "group name")
	group = s.groupNumber(name, offset)
	if group < 0 {
		group = slices.Index(names, name)
	}
	if group < 0 {
		panic(py.Errorf("IndexError", "unknown group name %s", py.Repr(name)))
	}
	return group, offset
}
