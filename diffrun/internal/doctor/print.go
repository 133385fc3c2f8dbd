package doctor

import (
	"fmt"
	"strings"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
)

const lineWidth = 100

type page struct{ strings.Builder }

// line adds text that may hold anything of the user's. Its further lines are indented.
func (p *page) line(format string, args ...any) {
	p.WriteString(strings.ReplaceAll(printable.Lines(fmt.Sprintf(format, args...)), "\n", "\n      ") + "\n")
}

// list adds a label and its words, in wrapped lines, if there are any.
func (p *page) list(label string, words []string) {
	if len(words) == 0 {
		return
	}
	text := "  " + label + ": " + words[0]
	for _, word := range words[1:] {
		if len(text)+len(word) > lineWidth {
			p.line("%s,", text)
			text = "    " + word
		} else {
			text += ", " + word
		}
	}
	p.line("%s", text)
}

// String returns the checkup for a person. Entries to paste are at the left margin, and end it as valid TOML.
func (c *Checkup) String() string {
	var p page
	p.line("project: %s", c.Project)
	p.line("reference: %s", c.Reference)
	if notice := pythonNotice(c.Reference.Python); notice != "" {
		p.line("note: %s", notice)
	}
	for _, note := range c.Notes {
		p.line("note: %s", note)
	}
	if len(c.Functions) > 0 {
		p.functions(c.Functions)
	}
	if c.Agents != nil {
		p.agents(c.Agents)
	}
	p.WriteString("\n")
	switch gaps := c.Gaps(); {
	case len(c.Functions) == 0 && c.Agents == nil:
		p.line("There is no suite yet: add or uncomment a [[function]].")
	case gaps == 0:
		p.line("Nothing was found missing.")
	default:
		p.line("Missing, unfit or failing: %d.", gaps)
	}
	if c.Agents != nil && c.Agents.Tools != nil && c.Agents.Tools.Unlisted != "" {
		p.WriteString("\n# To generate calls to the tools that are not listed, paste this into the project file.\n")
		p.WriteString(printable.Lines(c.Agents.Tools.Unlisted))
	}
	return p.String()
}

func (p *page) functions(rows []Row) {
	var bound, unknown []string
	for _, row := range rows {
		switch row.worst() {
		case Bound:
			bound = append(bound, row.Name)
		case Unknown:
			unknown = append(unknown, row.Name)
		}
	}
	p.WriteString("\n")
	p.line("functions: %d of %d bound on both sides", len(bound), len(rows))
	p.list("bound", bound)
	p.list("bound in the port; only a run can ask the reference's own worker", unknown)
	for _, kind := range []Kind{Missing, Misfit, Failing} {
		for _, role := range compare.Roles {
			label := fmt.Sprintf("%s in the %s", kind, role.Noun())
			var plain []string
			var explained page
			for _, row := range rows {
				switch state := row.States.Of(role); {
				case state.Kind != kind:
				case state.Why == "" || state.Why == "the "+role.Noun()+" has no "+row.Name: // The label says as much.
					plain = append(plain, row.Name)
				default:
					explained.line("  %s: %s: %s", label, row.Name, state.Why)
				}
			}
			p.list(label, plain)
			p.WriteString(explained.String())
		}
	}
}

func (p *page) agents(a *Agents) {
	p.WriteString("\nconversations:\n")
	for _, role := range compare.Roles {
		state := a.States.Of(role)
		if state.Kind == Bound {
			p.line("  the %s can hold one", role.Noun())
		} else {
			p.line("  the %s cannot hold one: %s", role.Noun(), state.Why)
		}
	}
	if t := a.Tools; t != nil {
		p.WriteString("\n")
		p.line("tools: %d in the reference's schemas, %d listed in the project file", len(t.Schemas), t.Listed)
		p.list("schemas", t.Schemas)
		p.list("the port lacks", t.Lacks.Port)
		p.list("the reference lacks", t.Lacks.Ref)
		p.list("listed, but with no schema", t.Absent)
		for _, misfit := range t.Misfits {
			p.line("  does not fit: %v", misfit)
		}
	}
	if len(a.Programs) == 0 {
		return
	}
	var found, missing []string
	for _, program := range a.Programs {
		if program.Found {
			found = append(found, program.Name)
		} else {
			missing = append(missing, fmt.Sprintf("%s (needed by %d)", program.Name, program.Users))
		}
	}
	p.WriteString("\nprograms that scripts, tools and scenes need:\n")
	p.list("found", found)
	p.list("not on PATH", missing)
}
