package clis

import "taidiff/port/internal/text"

// program says how one is started. No prompt is ever an argument, so none can pass for an option.
type program struct {
	parse      parser
	headless   string // the arguments that come first
	resume     string // the argument before a session id
	last       string
	promptFile bool // it does not read stdin, so the name of a file follows last
}

var programs = map[string]program{
	"claude":   {parseClaude, "-p --output-format stream-json --verbose", "--resume", "", false},
	"codex":    {parseCodex, "exec --json --skip-git-repo-check", "resume", "-", false},
	"gemini":   {parseGemini, "--output-format stream-json --skip-trust", "--resume", "", false},
	"opencode": {parseOpencode, "run --format json", "--session", "", false},
	"grok":     {parseGrok, "--output-format streaming-json --no-auto-update", "--resume", "--prompt-file", true},
	"muse":     {parseMuse, "exec --json", "--session-id", "--prompt-file", true},
}

// Parse reads the stdout of the named program, which must be one of the six.
func Parse(name, stdout string) Output {
	out := Output{Error: noEnding}
	programs[name].parse(&out, events(stdout))
	// Surrogates can be mended only once the pieces of the text are joined.
	out.Text, out.Error = text.WellFormed(out.Text), text.WellFormed(out.Error)
	return out
}
