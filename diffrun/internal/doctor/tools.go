package doctor

import (
	"regexp"
	"slices"
	"strings"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/gen"
)

// Words that tell whether a tool may reach a network. They are looked for in its name, in its parameters' names and in
// its description.
const (
	networkWords = "web websearch webfetch internet online http https url urls uri endpoint network remote " +
		"download upload browser email smtp sms slack discord telegram github gitlab jira google bing duckduckgo " +
		"wikipedia arxiv youtube webhook ssh ftp dns curl"
	// In a description, these are common in tools that stay on the machine.
	networkNameWords = "fetch browse crawl scrape api request host mail tweet publish deploy install push pull clone " +
		"ping weather news"
	localWords = "path paths file files filename dir directory folder command cmd code glob grep pattern regex " +
		"workspace memory memories note notes history local"
)

const networkWarning = "\n# These tools may reach a network, with your agent's own settings. " +
	"Uncomment an entry once you have read it.\n"

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// Tools sets the reference's schemas beside the port's, and beside the project's [[tool]] entries.
type Tools struct {
	Schemas []string
	// Lacks holds the tools that only the other side has. It is empty if the port held no conversation.
	Lacks    compare.Both[[]string]
	Listed   int
	Absent   []string // listed, with no schema
	Misfits  []error
	Unlisted string // entries to paste
}

func (t *Tools) gaps() int {
	return len(t.Lacks.Ref) + len(t.Lacks.Port) + len(t.Absent) + len(t.Misfits)
}

// checkTools sets the reference's schemas beside the entries of a generator.
func checkTools(generator gen.Conversation, schemas wire.Array) *Tools {
	generator.Schemas = schemas
	return &Tools{
		Schemas: generator.Names(), Listed: len(generator.Tools),
		Absent: generator.Absent(), Misfits: generator.Misfits(), Unlisted: unlisted(generator),
	}
}

// addPort notes the tools that only one side has.
func (t *Tools) addPort(schemas wire.Array) {
	names := gen.Conversation{Schemas: schemas}.Names()
	t.Lacks.Port = without(t.Schemas, names)
	t.Lacks.Ref = without(names, t.Schemas)
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// unlisted returns entries for the tools that have none. Those of tools that may reach a network are commented out.
func unlisted(generator gen.Conversation) string {
	local, network := generator, generator
	local.Schemas = slices.DeleteFunc(slices.Clone(generator.Schemas), mayReachNetwork)
	network.Schemas = slices.DeleteFunc(slices.Clone(generator.Schemas), func(schema wire.Value) bool {
		return !mayReachNetwork(schema)
	})
	var out strings.Builder
	out.WriteString(local.Unlisted())
	_, entries, found := strings.Cut(network.Unlisted(), "\n\n") // The first paragraph is a general warning.
	if !found {
		return out.String()
	}
	out.WriteString(networkWarning + "\n")
	for line := range strings.Lines(entries) {
		if line != "\n" {
			out.WriteString("# ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// mayReachNetwork guesses from a tool's schema.
func mayReachNetwork(schema wire.Value) bool {
	tool, _ := schema.(wire.Object)
	if function, ok := tool.Get("function").(wire.Object); ok {
		tool = function
	}
	name, _ := tool.Get("name").(string)
	description, _ := tool.Get("description").(string)
	names := name
	for _, key := range []string{"parameters", "input_schema"} {
		parameters, _ := tool.Get(key).(wire.Object)
		properties, _ := parameters.Get("properties").(wire.Object)
		for _, property := range properties {
			names += " " + property.Key
		}
	}
	switch {
	case hasWord(names, networkWords), hasWord(name, networkNameWords), hasWord(names, "host hostname"):
		return true
	case hasWord(names, localWords): // A shell's description often speaks of the network.
		return false
	}
	return hasWord(description, networkWords) || hasWord(name, "search") && !hasWord(description, localWords)
}

func hasWord(text, words string) bool {
	known := strings.Fields(words)
	return slices.ContainsFunc(word.FindAllString(text, -1), func(found string) bool {
		return slices.Contains(known, strings.ToLower(found))
	})
}
