package cases

// Script is one conversation: what the user says, what the model replies, and the world that both start from.
// docs/scripts.md describes each field.
type Script struct {
	Format  int               `toml:"format" json:"format,omitempty"`
	Turns   []any             `toml:"turns" json:"turns"` // prompts, and tables that are the adapters' own steps
	Files   map[string]string `toml:"files" json:"files,omitempty"`
	Env     map[string]string `toml:"env" json:"env,omitempty"`
	Options map[string]any    `toml:"options" json:"options,omitempty"`
	Answers []string          `toml:"answers" json:"answers,omitempty"`
	Approve *bool             `toml:"approve" json:"approve,omitempty"`
	Needs   []string          `toml:"needs" json:"needs,omitempty"`
	Replies []Reply           `toml:"replies" json:"replies,omitempty"`
	Expect  *Expect           `toml:"expect" json:"expect,omitempty"`
}

// Reply is the model's answer to one request.
type Reply struct {
	Text   string `toml:"text" json:"text,omitempty"`
	Calls  []Call `toml:"calls" json:"calls,omitempty"`
	Status int    `toml:"status" json:"status,omitempty"`
}

// Call is one tool call in a Reply. Its arguments are text, so that they can be broken.
type Call struct {
	ID        string `toml:"id" json:"id,omitempty"`
	Name      string `toml:"name" json:"name"`
	Arguments string `toml:"arguments" json:"arguments"`
}

// Expect is what must hold on each side, so that two sides that are wrong alike still fail.
type Expect struct {
	Requests *int `toml:"requests" json:"requests,omitempty"`
}
