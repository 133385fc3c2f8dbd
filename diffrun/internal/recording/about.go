package recording

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/port/py/porttest/recorded"
)

// about is what a run would otherwise learn of a suite from the reference.
type about struct {
	// Settings is a hash of all in the project file that bears on the reference's answers.
	Settings string   `json:"settings"`
	Unfit    string   `json:"unfit,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// These are for hints. Strings and Numbers are the literals in the code, each as the text of an array.
	Own     bool   `json:"own,omitempty"`
	Uses    string `json:"uses,omitempty"`
	Strings string `json:"strings,omitempty"`
	Numbers string `json:"numbers,omitempty"`

	Lines         int    `json:"lines,omitempty"`
	Reached       int    `json:"reached,omitempty"`
	UnreachedFile string `json:"unreached_file,omitempty"`
	UnreachedLine int    `json:"unreached_line,omitempty"`
}

// Describe fills in what a recording says of a prepared suite, apart from its cases. The reach may be nil.
func Describe(out *recorded.Suite, p *project.Project, plan *suite.Plan, reach *search.Reach) {
	out.Name, out.Kind, out.Generated = plan.Name, plan.Kind, plan.Generated
	if entry := entryOf(p, plan.Name); entry != nil {
		out.HasFiles = len(entry.Files) > 0
		for _, channel := range entry.Off {
			out.Off = append(out.Off, string(channel))
		}
	}
	code := plan.Code
	a := about{
		Settings: settingsOf(p, plan.Name), Unfit: plan.Unfit, Notes: plan.Notes,
		Own: code.Own, Uses: strings.Join(code.Uses, " "),
	}
	texts := side.Words(code.Strings)
	if len(texts)+len(code.Numbers) > 0 {
		a.Strings, a.Numbers = string(wire.Encode(texts)), string(wire.Encode(wire.Array(code.Numbers)))
	}
	if reach != nil {
		a.Lines, a.Reached = reach.Lines, reach.Reached
		a.UnreachedFile, a.UnreachedLine = Relative(p, reach.FirstUnreached.Path), reach.FirstUnreached.Number
	}
	out.About, _ = json.Marshal(a) // Strings and numbers always marshal.
}

func (a about) description() side.Description {
	list := func(text string) wire.Array {
		value, _ := wire.Parse([]byte(text)) // Without literals there are only fewer hints.
		items, _ := value.(wire.Array)
		return items
	}
	d := side.Description{Own: a.Own, Uses: strings.Fields(a.Uses), Numbers: list(a.Numbers)}
	for _, item := range list(a.Strings) {
		text, _ := item.(string)
		d.Strings = append(d.Strings, text)
	}
	return d
}

func (a about) reach(p *project.Project) *search.Reach {
	if a.Lines == 0 {
		return nil
	}
	reach := &search.Reach{Lines: a.Lines, Reached: a.Reached}
	if a.UnreachedFile != "" {
		reach.FirstUnreached = search.Line{Path: p.Resolve(a.UnreachedFile), Number: a.UnreachedLine}
	}
	return reach
}

// Relative returns an absolute path as a recording holds it. It leaves an empty one empty.
func Relative(p *project.Project, path string) string {
	relative, _ := filepath.Rel(p.Dir, path)
	return filepath.ToSlash(relative)
}

// entryOf returns a function's entry, that of an object's constructor, or nil.
func entryOf(p *project.Project, name string) *project.Function {
	if object := p.Object(name); object != nil {
		return object.Constructor()
	}
	return p.Function(name)
}

// scopeOf returns the same for suites that give the reference the same work.
func scopeOf(name string) string {
	if strings.HasPrefix(name, project.ConversationPrefix) {
		return project.ConversationPrefix
	}
	return name
}

// settingsOf leaves out the generators, and all that only bears on the comparison.
// The hash is part of the format: a new key may join it only when it is set, or every recording would be outdated.
func settingsOf(p *project.Project, name string) string {
	ref := p.Reference
	settings := map[string]any{
		"module": Relative(p, ref.Module), "adapter": Relative(p, ref.Adapter), "worker": ref.Worker, "env": ref.Env,
		"command": ref.Command, "stdin": ref.Stdin, "files": ref.Files, "tty": ref.TTY, "session": ref.Session,
	}
	if entry := entryOf(p, name); entry != nil {
		settings["call"] = []any{entry.Reference, entry.Files, entry.Off}
	} else {
		c := p.Conversation
		settings["conversation"] = []any{c.Env, c.Headers, c.Ignore, c.AuditTable, p.Port.Session}
	}
	text, _ := json.Marshal(settings) // Strings and bools always marshal.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
