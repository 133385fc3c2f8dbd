package cases

import (
	"cmp"
	"slices"
)

// ScriptFormat is the newest version of the script format that this build reads.
const ScriptFormat = 1

// Script is one conversation: what the user says, what the model replies, and the files that both sides start with.
// docs/scripts.md describes each field. Strings are wire strings, so they may hold surrogates.
type Script struct {
	Format      int               `toml:"format"`
	Description string            `toml:"description"`
	Turns       []any             `toml:"turns"` // prompts, and tables that are the adapters' own steps
	Repeat      map[string]Repeat `toml:"repeat"`

	// The starting files, which Entries gives as one list.
	Files       map[string]string `toml:"files"`
	FilesBase64 map[string]string `toml:"files_base64"`
	Executables map[string]string `toml:"executables"`
	Symlinks    map[string]string `toml:"symlinks"`
	Folders     []string          `toml:"folders"`
	ReadOnly    []string          `toml:"read_only"` // the paths of files that lack write permission

	Env     map[string]string `toml:"env"`
	Options map[string]any    `toml:"options"`
	Answers []string          `toml:"answers"`
	Approve *bool             `toml:"approve"` // nil is true
	Clock   int               `toml:"clock"`   // seconds since 1970; 0 is the runner's default
	Needs   []string          `toml:"needs"`

	Loose   bool    `toml:"loose"`
	Replies []Reply `toml:"replies"`
	Pages   []Page  `toml:"pages"`
	Expect  *Expect `toml:"expect"`
}

// Repeat is a text that is repeated many times. Expand puts the result wherever the repeat's name stands in braces.
type Repeat struct {
	Text  string `toml:"text"` // {n} counts from 1
	Times int    `toml:"times"`
}

// The moments at which a connection can be dropped or stalled.
const (
	Before = "before" // before the headers
	After  = "after"  // after the writes
)

// Reply is the model's answer to one request.
type Reply struct {
	// Which request it answers, and when.
	Lane     string   `toml:"lane"`
	LaneBy   string   `toml:"lane_by"` // "user", the default, or "body"
	Times    int      `toml:"times"`
	Optional bool     `toml:"optional"`
	Require  []string `toml:"require"`
	Forbid   []string `toml:"forbid"`
	Hold     *Hold    `toml:"hold"`

	// What the model says, which the server puts in the format of the API that was called.
	Reasoning string   `toml:"reasoning"`
	Text      string   `toml:"text"`
	Calls     []Call   `toml:"calls"`
	Deltas    []string `toml:"deltas"`
	Finish    string   `toml:"finish"`
	Usage     *Usage   `toml:"usage"`
	Chunk     int      `toml:"chunk"`
	Error     string   `toml:"error"`
	Quirks    []Quirk  `toml:"quirks"`

	// The HTTP response, as in a Page.
	Status  int               `toml:"status"`
	Headers map[string]string `toml:"headers"`
	Body    *string           `toml:"body"`
	Raw     []string          `toml:"raw"`
	Endless bool              `toml:"endless"`
	Drop    string            `toml:"drop"`
	Stall   string            `toml:"stall"`

	// Signal, such as "TERM", is sent to the side in place of a response.
	Signal string `toml:"signal"`
}

// Call is one tool call in a Reply. Its arguments are text, so that they can be broken.
type Call struct {
	ID        string `toml:"id"`
	Name      string `toml:"name"`
	Arguments string `toml:"arguments"`
}

// Hold keeps a Reply back until another lane has received a request.
type Hold struct {
	Lane    string `toml:"lane"`    // empty for the main lane
	Request int    `toml:"request"` // counts from 1
}

// Usage is the token count that a Reply reports.
type Usage struct {
	Input  int `toml:"input"`
	Output int `toml:"output"`
}

// Page is the response to a request that is not for the model.
type Page struct {
	Path       string            `toml:"path"`
	Redirect   string            `toml:"redirect"`
	Status     int               `toml:"status"`
	Headers    map[string]string `toml:"headers"`
	Body       string            `toml:"body"`
	BodyBase64 string            `toml:"body_base64"`
	Raw        []string          `toml:"raw"`
	Endless    bool              `toml:"endless"`
	Drop       string            `toml:"drop"`
	Stall      string            `toml:"stall"`
}

// Expect is what must hold on each side, so that two sides that are wrong alike still fail.
type Expect struct {
	Requests       *int                `toml:"requests"`
	AnswerContains []string            `toml:"answer_contains"`
	ResultsContain []string            `toml:"results_contain"`
	Files          map[string]string   `toml:"files"`
	FilesAbsent    []string            `toml:"files_absent"`
	Exit           *int                `toml:"exit"`
	Contains       map[string][]string `toml:"contains"` // by channel, or "any"
	Lacks          map[string][]string `toml:"lacks"`
}

// Count is the number of requests that r answers.
func (r *Reply) Count() int { return cmp.Or(r.Times, 1) }

// Response returns the HTTP fields of r.
func (r *Reply) Response() Page {
	p := Page{Status: r.Status, Headers: r.Headers, Raw: r.Raw, Endless: r.Endless, Drop: r.Drop, Stall: r.Stall}
	if r.Body != nil {
		p.Body = *r.Body
	}
	return p
}

// Lanes returns the main lane, which is "", and then the others in the order of their first replies.
func (s *Script) Lanes() []string {
	lanes := []string{""}
	for i := range s.Replies {
		if lane := s.Replies[i].Lane; !slices.Contains(lanes, lane) {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}
