package doctor

import (
	"fmt"
	"strings"

	"taidiff/diffrun/internal/report"
)

const lineWidth = 100

var sideNames = [2]string{"reference", "port"}

type page struct{ strings.Builder }

// line adds text that may hold anything of the user's. Its further lines are indented.
func (p *page) line(format string, args ...any) {
	p.WriteString(strings.ReplaceAll(report.EscapeLines(fmt.Sprintf(format, args...)), "\n", "\n      ") + "\n")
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
		p.WriteString(report.EscapeLines(c.Agents.Tools.Unlisted))
	}
	return p.String()
}

func (p *page) functions(pairs []Pair) {
	var bound, unknown []string
	for _, pair := range pairs {
		switch pair.worst() {
		case Bound:
			bound = append(bound, pair.Name)
		case Unknown:
			unknown = append(unknown, pair.Name)
		}
	}
	p.WriteString("\n")
	p.line("functions: %d of %d bound on both sides", len(bound), len(pairs))
	p.list("bound", bound)
	p.list("bound in the port; only a run can ask the reference's own worker", unknown)
	for _, kind := range []Kind{Missing, Misfit, Failing} {
		for side, name := range sideNames {
			label := fmt.Sprintf("%s in the %s", kind, name)
			var plain []string
			var explained page
			for _, pair := range pairs {
				switch state := pair.Sides[side]; {
				case state.Kind != kind:
				case state.Why == "" || state.Why == "the reference has no "+pair.Name: // The label says as much.
					plain = append(plain, pair.Name)
				default:
					explained.line("  %s: %s: %s", label, pair.Name, state.Why)
				}
			}
			p.list(label, plain)
			p.WriteString(explained.String())
		}
	}
}

func (p *page) agents(a *Agents) {
	p.WriteString("\nconversations:\n")
	for side, state := range a.Sides {
		if state.Kind == Bound {
			p.line("  the %s can hold one", sideNames[side])
		} else {
			p.line("  the %s cannot hold one: %s", sideNames[side], state.Why)
		}
	}
	if t := a.Tools; t != nil {
		p.WriteString("\n")
		p.line("tools: %d in the reference's schemas, %d listed in the project file", len(t.Schemas), t.Listed)
		p.list("schemas", t.Schemas)
		p.list("listed, but with no schema", t.Absent)
		for _, misfit := range t.Misfits {
			p.line("  does not fit: %v", misfit)
		}
	}
	if len(a.Needs) == 0 {
		return
	}
	var found, missing []string
	for _, need := range a.Needs {
		if need.Found {
			found = append(found, need.Program)
		} else {
			missing = append(missing, fmt.Sprintf("%s (needed by %d)", need.Program, need.Users))
		}
	}
	p.WriteString("\nprograms that scripts, tools and scenes need:\n")
	p.list("found", found)
	p.list("not on PATH", missing)
}
