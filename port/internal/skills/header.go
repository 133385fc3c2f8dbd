// Package skills keeps folders of instructions that the model loads when it needs them. docs/tai/skills.md
// specifies it.
package skills

import (
	"fmt"
	"regexp"
	"strings"

	"taidiff/port/py"
)

var (
	headerForm = regexp.MustCompile(`^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)`)
	// fieldForm captures a key, and its value with the indented lines, blank lines and comments that follow.
	fieldForm = regexp.MustCompile(`(?m)^["']?(name|description)["']?[ \t]*:((?:[ \t].*)?(?:\n(?:[ \t#].*)?$)*)$`)
)

// Skill is a SKILL.md: a header in YAML, then the instructions.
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
		fields[field[1]] = oneLine(yamlScalar(field[2]))
	}
	return Skill{fields["name"], fields["description"], py.Strip(s[len(header[0]):])}
}

// Format gives the text of a SKILL.md.
func (s Skill) Format() string {
	quoted, _ := py.Encoder{Unicode: true}.Dumps(oneLine(s.Description)) // any string can be written
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s\n", s.Name, quoted, py.Strip(s.Instructions))
}

func oneLine(s string) string { return strings.Join(py.Fields(s), " ") }
