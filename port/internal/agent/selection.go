package agent

import (
	"slices"
	"strings"

	"taidiff/port/internal/data"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// SelectTools names the core tools, and those whose tag, name or a telling word of whose name is in the prompt.
func SelectTools(prompt string) []string {
	said, core := phrase(prompt), data.Strings("CORE_TOOLS")
	heard := func(cue string) bool { return strings.Contains(said, phrase(cue)) }
	return slices.DeleteFunc(ToolNames(), func(name string) bool {
		return !slices.Contains(core, name) && !slices.ContainsFunc(cues(name), heard)
	})
}

// ToolCatalog gives a line to each tool that is neither core nor loaded: its name and its first sentence.
func ToolCatalog(loaded []string) string {
	var lines []string
	sent := append(data.Strings("CORE_TOOLS"), loaded...)
	for _, name := range ToolNames() {
		if !slices.Contains(sent, name) {
			sentence, _, _ := strings.Cut(text.Member[string](findFunction(name), "description"), ". ")
			lines = append(lines, "- "+name+": "+strings.TrimSuffix(sentence, "."))
		}
	}
	return strings.Join(lines, "\n")
}

// ToolNames gives the name of each schema, in order.
func ToolNames() []string {
	var names []string
	for _, schema := range data.ToolSchemas() {
		names = append(names, nameOf(schema))
	}
	return names
}

// TagsOf gives the words that select a tool.
func TagsOf(name string) []string {
	var tags []string
	for _, tag := range text.Member[[]any](data.Value("TOOL_TAGS"), name) {
		tags = append(tags, py.Str(tag))
	}
	return tags
}

func nameOf(schema any) string {
	return text.Member[string](text.Member[any](schema, "function"), "name")
}

func cues(name string) []string {
	stop := data.Strings("LAZY_NAME_STOP")
	words := slices.DeleteFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(stop, word) })
	return slices.Concat([]string{name}, TagsOf(name), words)
}

// phrase gives the words in lower case, with no plural s and a space on each side of each.
func phrase(s string) string {
	words := strings.FieldsFunc(py.Lower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	for i, word := range words {
		if len(word) > 3 {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return " " + strings.Join(words, " ") + " "
}

// Load has the schemas of these tools sent from now on.
func (a *Agent) Load(names ...string) {
	for _, name := range names {
		if !slices.Contains(a.Loaded, name) {
			a.Loaded = append(a.Loaded, name)
		}
	}
}

func (a *Agent) loadedSchemas() []any {
	return slices.DeleteFunc(slices.Clone(data.ToolSchemas()), func(schema any) bool {
		return !slices.Contains(a.Loaded, nameOf(schema))
	})
}
