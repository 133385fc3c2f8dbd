// Package project reads a project file: the two sides, the suites, and what may differ.
// docs/project-file.md describes the format.
package project

import (
	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/gen"
)

// Format is the newest version of the project file that this build reads.
const Format = 1

// Channels are the names of what is compared, in the order in which findings are shown.
var Channels = []string{
	"crash", "timeout", "result", "schemas", "requests", "messages", "events", "audit", "rows", "files", "stdout", "exit", "expect",
}

// Project is a project file with its included files. After Load its paths are absolute and its defaults filled in.
type Project struct {
	Format        int          `toml:"format"`
	Seeds         string       `toml:"seeds"`
	Conversations string       `toml:"conversations"`
	Include       []string     `toml:"include"`
	ExampleFiles  []string     `toml:"example_files"`
	Cases         int          `toml:"cases"`
	Timeout       float64      `toml:"timeout"`
	Compare       compare.Mode `toml:"compare"`
	Complete      bool         `toml:"complete"`
	Reference     Side         `toml:"reference"`
	Port          Side         `toml:"port"`
	Conversation  Conversation `toml:"conversation"`
	Lists

	Path string `toml:"-"`
	Dir  string `toml:"-"`
	// Hash identifies the text of the project file and of those that it includes.
	Hash string `toml:"-"`
	// Rules is the file of accepted differences, which need not exist.
	Rules string `toml:"-"`
	// Inherited is a second folder of saved cases, which is only read.
	Inherited string `toml:"-"`
	// Data is the folder that the reference's data is exported to. It is set for another reference than the file's.
	Data string `toml:"-"`
	// Foreign is set if a user's file has taken the place of a stand-in.
	Foreign bool `toml:"-"`
	// Bundled is set if no project file was named or found.
	Bundled bool `toml:"-"`
}

// Lists is what an included file may hold.
type Lists struct {
	Functions []*Function     `toml:"function"`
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

// Needed names a missing program, with the command that installs it if the project gives one.
func (p *Project) Needed(name string) string {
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

	Standin bool     `toml:"standin"`
	Export  []string `toml:"export"`
	Copied  []string `toml:"copied"`
}

// BuiltIn reports whether the built-in Python worker serves the side.
func (s Side) BuiltIn() bool { return s.Worker == nil && s.Command == nil }

// Conversation holds the settings of the conversation suites.
type Conversation struct {
	Cases      int               `toml:"cases"`
	Timeout    float64           `toml:"timeout"`
	Compare    compare.Mode      `toml:"compare"`
	Off        []string          `toml:"off"`
	Ignore     []string          `toml:"ignore"`
	Headers    []string          `toml:"headers"`
	AuditTable string            `toml:"audit_table"`
	Env        map[string]string `toml:"env"`
	Fragments  []string          `toml:"fragments"`
}

// Function is one function suite.
type Function struct {
	Name      string         `toml:"name"`
	Reference string         `toml:"reference"`
	Args      []any          `toml:"args"`
	Kwargs    map[string]any `toml:"kwargs"`
	Fragments []string       `toml:"fragments"`
	Examples  [][]any        `toml:"examples"`
	Cases     *int           `toml:"cases"`
	Compare   compare.Mode   `toml:"compare"`
	Errors    compare.Errors `toml:"errors"`

	// Fixed is the suite's examples, from the entry and from the example files.
	Fixed []cases.Case `toml:"-"`
	// Place is the file and line of the entry.
	Place string `toml:"-"`
}

// Generator returns the description of the suite's generated cases.
func (f *Function) Generator() gen.Function {
	return gen.Function{Name: f.Name, Args: f.Args, Kwargs: f.Kwargs, Fragments: f.Fragments}
}

// Generator returns the description of generated conversations, which still lacks the agent's schemas.
func (p *Project) Generator() gen.Conversation {
	return gen.Conversation{Tools: p.Tools, Scenes: p.Scenes, Fragments: p.Conversation.Fragments}
}
