package gen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

type guess struct {
	words, spec string
	free        bool
}

// guesses give a spec for an argument by the words of its name. The first that fits wins, so those that must be safe
// come before free text.
var guesses = []guess{
	{"command commands cmd", `"command"`, false},
	{"url urls uri endpoint link href", `"server-url"`, false},
	{"dir directory folder cwd workdir root", `"workspace-folder"`, false},
	{"path paths filename filepath", `"workspace-path"`, false},
	{"glob include exclude", `"workspace-glob"`, false},
	{"code script sql expression host", harmlessSpec, false},
	{"old find", `"file-text"`, true},
	{"content contents text body new replacement", `"text"`, true},
	{"file files", `"workspace-path"`, false},
	{"query message question description note summary title reason", `"prose"`, true},
	{"action mode operation op kind type format status sort order unit", `"tool-word"`, false},
}

const (
	harmlessSpec = `{ choice = ["no such thing"] }`
	regexWords   = "regex regexp re rx"
	patternWords = "pattern pat " + regexWords
	globWords    = "glob include exclude file filename path"
	msWords      = "ms millis milliseconds"
	waitWords    = "timeout seconds secs ms delay wait sleep duration"
)

var (
	nameWord     = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	regexDenial  = regexp.MustCompile(`(?i)\b(not|no|than)\b.{0,20}\breg`)
	regexMention = regexp.MustCompile(`(?i)\bregexp?\b|regular expression`)
	bareKey      = regexp.MustCompile(`^[\w-]+$`)
)

func hasWord(name, words string) bool {
	return slices.ContainsFunc(nameWord.FindAllString(name, -1), func(word string) bool {
		return slices.Contains(strings.Fields(words), strings.ToLower(word))
	})
}

func tomlKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return string(wire.Encode(key))
}

// mainType returns a schema's type other than null, and the branch that states it.
func mainType(schema wire.Object) (string, wire.Object) {
	types, _ := schema.Get("type").(wire.Array)
	for _, v := range append(slices.Clone(types), schema.Get("type")) {
		if name, ok := v.(string); ok && name != "null" {
			return name, schema
		}
	}
	branches, _ := schema.Get("anyOf").(wire.Array)
	for _, v := range branches {
		branch, _ := v.(wire.Object)
		if name, inner := mainType(branch); name != "" {
			return name, inner
		}
	}
	return "", schema
}

// guessSpec returns a spec as TOML, and whether the argument looks like free text.
func guessSpec(tool string, p parameter) (spec string, free bool) {
	description, _ := p.schema.Get("description").(string)
	switch kind, schema := mainType(p.schema); {
	case (kind == "integer" || kind == "number") && hasWord(p.key, "timeout") && hasWord(p.key+" "+description, msWords):
		return `{ gen = "int", min = 2000, max = 9000 }`, false
	case kind == "integer" || kind == "number":
		return `{ gen = "int", min = 2, max = 9 }`, false
	case kind == "array":
		p.schema, _ = schema.Get("items").(wire.Object)
		item, _ := guessSpec(tool, p)
		return "{ list = " + item + ", max = 3 }", false
	case kind == "object" || schema.Get("$ref") != nil:
		return `{ json = "{}" }`, false
	}
	at := slices.IndexFunc(guesses, func(g guess) bool { return hasWord(p.key, g.words) })
	isPattern := hasWord(p.key, patternWords)
	// Only a name that says nothing, or that stands for a search, is overruled by what the schema says of it.
	saysRegex := p.schema.Get("format") == "regex" ||
		regexMention.MatchString(description) && !regexDenial.MatchString(description)
	switch {
	case saysRegex && (isPattern || at < 0 || hasWord(p.key, "query find")):
		return `"file-regex"`, false
	case isPattern && !hasWord(p.key, regexWords) &&
		(hasWord(p.key, globWords) || hasWord(tool+" "+description, "glob wildcard")):
		return `"workspace-glob"`, false
	case isPattern && (at < 0 || guesses[at].free):
		return `"file-regex"`, false
	case at >= 0:
		return guesses[at].spec, guesses[at].free
	}
	return harmlessSpec, false
}

// Unlisted returns [[tool]] entries to paste for the schemas that no entry lists, or nothing if there are none.
func (c Conversation) Unlisted() string {
	var b strings.Builder
	for _, schema := range toolSchemas(c.Schemas) {
		if slices.ContainsFunc(c.Tools, func(t Tool) bool { return t.Name == schema.name }) {
			continue
		}
		params, needSpec, err := schema.params()
		if err != nil {
			fmt.Fprintf(&b, "\n# %v\n", err)
			continue
		}
		var args string
		var free []string
		for _, p := range params {
			kind, _ := mainType(p.schema)
			isWait := (kind == "integer" || kind == "number") && hasWord(p.key, waitWords)
			if needSpec[p.key] == nil && !isWait {
				continue
			}
			guess, isFree := guessSpec(schema.name, p)
			args += "args." + tomlKey(p.key) + " = " + guess + "\n"
			if isFree {
				free = append(free, string(wire.Encode(p.key)))
			}
		}
		fmt.Fprintf(&b, "\n[[tool]]\nname = %s\n%s", wire.Encode(schema.name), args)
		if len(free) > 0 {
			fmt.Fprintf(&b, "free = [%s]\n", strings.Join(free, ", "))
		}
	}
	if b.Len() == 0 {
		return ""
	}
	const warning = "# The specs are guessed from names. The agent really runs these calls, so read each entry first.\n"
	return warning + b.String()
}
