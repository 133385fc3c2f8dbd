// Package skills keeps folders of instructions that the model loads when it needs them. docs/tai/skills.md
// specifies it.
package skills

import (
	"fmt"
	"regexp"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

var (
	headerForm = regexp.MustCompile(`^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)`)
	fieldForm  = regexp.MustCompile(`(?m)^(name|description):((?:[ \t].*)?(?:\n(?:[ \t].*)?$)*)$`)
	blockForm  = regexp.MustCompile(`^[ \t]*[>|][+-]?[ \t]*\n`)
)

// Skill is a SKILL.md: a header in a small part of YAML, then the instructions.
type Skill struct{ Name, Description, Instructions string }

// Parse takes any text for a skill. Without a header it has no name and no description.
func Parse(s string) Skill {
	s = strings.ReplaceAll(strings.TrimPrefix(s, "\ufeff"), "\r\n", "\n")
	header := headerForm.FindStringSubmatch(s)
	if header == nil {
		return Skill{Instructions: py.Strip(s)}
	}
	fields := map[string]string{}
	for _, field := range fieldForm.FindAllStringSubmatch(header[1], -1) {
		fields[field[1]] = scalar(field[2])
	}
	return Skill{fields["name"], fields["description"], py.Strip(s[len(header[0]):])}
}

// Format gives the text of a SKILL.md.
func (s Skill) Format() string {
	quoted, _ := py.Encoder{Unicode: true}.Dumps(oneLine(s.Description)) // any string can be written
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s\n", s.Name, quoted, py.Strip(s.Instructions))
}

func scalar(value string) string {
	if block := blockForm.FindString(value); block != "" {
		return oneLine(value[len(block):])
	}
	value = oneLine(value)
	if len(value) > 1 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	loaded, _ := text.LoadJSON(value)
	if unquoted, ok := loaded.(string); ok {
		return oneLine(text.WellFormed(unquoted))
	}
	return value
}

func oneLine(s string) string { return strings.Join(py.Fields(s), " ") }
