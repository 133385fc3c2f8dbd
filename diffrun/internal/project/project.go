// Package project reads a project file: the two sides, the suites, and what may differ.
// docs/project-file.md describes the format.
package project

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/gen"
)

// Format is the newest version of the project file that this build reads.
const Format = 1

// ConversationPrefix begins the name of every conversation suite.
const ConversationPrefix = "conversation."

// Seconds is a time limit as the project file gives it.
type Seconds float64

// Duration converts the limit.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// Project is a project file with its included files. After Load its paths are absolute and its defaults filled in.
type Project struct {
	Format        int          `toml:"format"`
	Seeds         string       `toml:"seeds"`
	Conversations string       `toml:"conversations"`
	Include       []string     `toml:"include"`
	ExampleFiles  []string     `toml:"example_files"`
	Cases         int          `toml:"cases"`
	Timeout       Seconds      `toml:"timeout"`
	Compare       compare.Mode `toml:"compare"`
	Complete      bool         `toml:"complete"`
	Reference     Side         `toml:"reference"`
	Port          Side         `toml:"port"`
	Conversation  Conversation `toml:"conversation"`
	Lists

	// Base is the port's settings at the revision of --baseline.
	Base Side `toml:"-"`

	Path string `toml:"-"`
	Dir  string `toml:"-"`
	// Hash identifies the text of the project file and of those that it includes.
	Hash string `toml:"-"`
	// Files lists those, and the files of examples and of harvested calls. The last need not exist.
	Files []string `toml:"-"`
	// Rules is the file of accepted differences, which need not exist.
	Rules string `toml:"-"`
	// Harvested is the file of calls that `harvest` kept, which need not exist either.
	Harvested string `toml:"-"`
	// Inherited is a second folder of saved cases, which is only read.
	Inherited string `toml:"-"`
	// Data is the folder that the reference's data is exported to. It is set for another reference than the file's.
	Data string `toml:"-"`
	// Foreign is set if a user's file has taken the place of a stand-in.
	Foreign bool `toml:"-"`
	// Bundled is set if no project file was named or found.
	Bundled bool `toml:"-"`

	scratch string // the folder that Open unpacked the embedded files into
}

// Side returns the settings of a role.
func (p *Project) Side(role compare.Role) Side {
	switch role {
	case compare.Ref:
		return p.Reference
	case compare.Base:
		return p.Base
	}
	return p.Port
}

// HasSuites reports whether the project has anything to run.
func (p *Project) HasSuites() bool {
	return p.Conversations != "" || len(p.Functions)+len(p.Objects) > 0 || p.GeneratesConversations()
}

// GeneratesConversations reports whether the project lists anything to generate conversations from.
func (p *Project) GeneratesConversations() bool {
	return len(p.Tools)+len(p.Scenes) > 0 || p.Conversation.Variables != nil || p.Conversation.ConfigFiles != nil
}

// LooksLikeAgents reports whether the sides seem meant for conversations, even if no suite of them is listed yet.
func (p *Project) LooksLikeAgents() bool {
	return p.Reference.Command != nil || p.Port.Command != nil ||
		p.Reference.Adapter != "" && len(p.Functions)+len(p.Objects) == 0
}

// Inherits reports whether a case was saved for another reference than this run's.
func (p *Project) Inherits(c cases.Case) bool {
	return p.Inherited != "" && strings.HasPrefix(c.Origin.Path, p.Inherited)
}

// Owns reports whether a case was saved by an earlier run against this reference.
func (p *Project) Owns(c cases.Case) bool { return c.Origin.Source == cases.Saved && !p.Inherits(c) }

// ShownPath returns a path as the user would type it. An embedded file gets the name that it has in a checkout.
func (p *Project) ShownPath(path string) string {
	here, _ := os.Getwd() // Without it, paths stay absolute.
	for _, base := range []string{p.scratch, here} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// Lists is what an included file may hold.
type Lists struct {
	Functions []*Function     `toml:"function"`
	Objects   []*Object       `toml:"object"`
	Tools     []gen.Tool      `toml:"tool"`
	Scenes    []gen.Scene     `toml:"scene"`
	Masks     []*compare.Mask `toml:"mask"`
	Programs  []Program       `toml:"program"`
}

// Program says how to get a program that scripts need.
type Program struct {
	Name    string `toml:"name"`
	Install string `toml:"install"`
}

// DescribeProgram names a missing program, with the command that installs it if the project gives one.
func (p *Project) DescribeProgram(name string) string {
	for _, program := range p.Programs {
		if program.Name == name && program.Install != "" {
			return name + " (" + program.Install + ")"
		}
	}
	return name
}

// Side is the reference or the port: a module for the built-in Python worker, another worker, or a plain program.
type Side struct {
	Build []string          `toml:"build"`
	Env   map[string]string `toml:"env"`

	Module  string   `toml:"module"`
	Adapter string   `toml:"adapter"`
	Python  string   `toml:"python"`
	Allow   []string `toml:"allow"`

	Worker []string `toml:"worker"`

	Command []string          `toml:"command"`
	Stdin   string            `toml:"stdin"`
	Files   map[string]string `toml:"files"`
	TTY     bool              `toml:"tty"`
	Session bool              `toml:"session"`

	Standin bool     `toml:"standin"`
	Export  []string `toml:"export"`
	Copied  []string `toml:"copied"`
}

// BuiltIn reports whether the built-in Python worker serves the side.
func (s Side) BuiltIn() bool { return s.Worker == nil && s.Command == nil }

// Conversation holds the settings of the conversation suites.
type Conversation struct {
	Cases      int               `toml:"cases"`
	Timeout    Seconds           `toml:"timeout"`
	Compare    compare.Mode      `toml:"compare"`
	Off        []cases.Channel   `toml:"off"`
	Ignore     []string          `toml:"ignore"`
	Headers    []string          `toml:"headers"`
	AuditTable string            `toml:"audit_table"`
	Env        map[string]string `toml:"env"`
	Fragments  []string          `toml:"fragments"`

	// Each is a list or a table, which package gen reads.
	Variables   any `toml:"variables"`
	ConfigFiles any `toml:"config_files"`
}

// Function is one function suite.
type Function struct {
	Name      string            `toml:"name"`
	Reference string            `toml:"reference"`
	Args      []any             `toml:"args"`
	Kwargs    map[string]any    `toml:"kwargs"`
	Fragments []string          `toml:"fragments"`
	Examples  [][]any           `toml:"examples"`
	Cases     *int              `toml:"cases"`
	Compare   compare.Mode      `toml:"compare"`
	Errors    compare.Errors    `toml:"errors"`
	Files     map[string]string `toml:"files"`
	Off       []cases.Channel   `toml:"off"`

	// Fixed is the suite's examples, from the entry and from the example files.
	Fixed []cases.Case `toml:"-"`
	// Location is the file and line of the entry.
	Location string `toml:"-"`
}

// Generator returns the description of the suite's generated cases.
func (f *Function) Generator() gen.Function {
	return gen.Function{Name: f.Name, Args: f.Args, Kwargs: f.Kwargs, Fragments: f.Fragments}
}

// Generator returns the description of generated conversations, which still lacks the agent's schemas.
func (p *Project) Generator() gen.Conversation {
	return gen.Conversation{
		Tools: p.Tools, Scenes: p.Scenes, Fragments: p.Conversation.Fragments,
		Variables: p.Conversation.Variables, ConfigFiles: p.Conversation.ConfigFiles,
	}
}
