package tools

import (
	"context"
	"fmt"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const (
	maxNoteName      = 200
	defaultNoteLimit = 20
	excerptLength    = 300
)

// vaultCall reads the arguments of a tool on memories, records, tags or the graph. It keeps the first fault
// in err, which the handler checks once, before it uses what it read.
type vaultCall struct {
	agent.Args
	ctx   context.Context // of this one call
	store *vault.Store
	err   error
}

func inVault(handler func(*vaultCall) (string, error)) agent.Handler {
	return func(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
		return handler(&vaultCall{Args: args, ctx: ctx, store: call.Agent.Store})
	}
}

func (c *vaultCall) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// text redacts first: once trimmed or put in lower case, a secret would no longer be known.
func (c *vaultCall) text(name string, limit int) string {
	value := c.store.Redact(c.Str(name))
	if py.Strip(value) == "" {
		c.fail(fmt.Errorf("argument %s is blank", py.Repr(name)))
	} else if length := py.Len(value); length > limit {
		c.fail(fmt.Errorf("argument %s has %d characters; use at most %d", py.Repr(name), length, limit))
	}
	return value
}

// name reads a key, a title or a node: one line, with single spaces.
func (c *vaultCall) name(name string) string {
	return text.Printable(strings.Join(py.Fields(c.text(name, maxNoteName)), " "))
}

// key takes a key by itself, or as results show it.
func (c *vaultCall) key(kind string) string { return strings.TrimPrefix(c.name("key"), kind+":") }

func (c *vaultCall) tags(name string) []string {
	return c.normalized(text.Member[[]any](c.Dict, name)...)
}

func (c *vaultCall) tagFilter() string {
	if c.Str("tag") == "" {
		return ""
	}
	return strings.Join(c.normalized(c.Str("tag")), "")
}

func (c *vaultCall) normalized(values ...any) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, c.store.Redact(py.Str(value)))
	}
	tags, err := text.NormalizeTags(texts)
	c.fail(err)
	return tags
}

func (c *vaultCall) limit() int { return max(1, c.Int("limit", defaultNoteLimit)) }

// notes gives those of a kind that have the argument tag.
func (c *vaultCall) notes(kind string) ([]vault.Note, error) {
	tag := c.tagFilter()
	if c.err != nil {
		return nil, c.err
	}
	return c.store.ListNotes(kind, tag)
}

// search shows what the arguments query, tag and limit find, each with the text that body gives.
func (c *vaultCall) search(kind string, body func(vault.Hit) (string, error)) (string, error) {
	tag := c.tagFilter()
	if c.err != nil {
		return "", c.err
	}
	found, err := c.store.Search(c.ctx, c.Str("query"), c.limit(), kind, tag)
	if err != nil {
		return "", err
	}
	hits, total, caveat := found.Hits, found.Total, unindexedNote(found.Unindexed, "messages")
	if total == 0 {
		return "Nothing matches. Try other words." + caveat, nil
	}
	var blocks []string
	for _, hit := range hits {
		shown, err := body(hit)
		if err != nil {
			return "", err
		}
		blocks = append(blocks,
			fmt.Sprintf("%s [score %.6f]\n%s", noteHeading(hit.Ref(), hit.Label, hit.Tags), hit.Score, shown))
	}
	if total > len(hits) {
		blocks = append(blocks, fmt.Sprintf("[the best %d of %d]", len(hits), total))
	}
	return strings.Join(blocks, "\n\n") + caveat, nil
}

func hitSnippet(hit vault.Hit) (string, error) { return text.Excerpt(hit.Snippet, excerptLength), nil }

// showPage shows the items that the arguments offset and limit select.
func showPage[T any](c *vaultCall, items []T, show func(T) string, noun, separator string) (string, error) {
	if len(items) == 0 {
		return "There are no " + noun + ".", nil
	}
	start := max(0, c.Int("offset", 0))
	if start >= len(items) {
		return "", fmt.Errorf("offset %d is past the end; there are %d in all", start, len(items))
	}
	end := start + min(c.limit(), len(items)-start)
	var shown []string
	for _, item := range items[start:end] {
		shown = append(shown, show(item))
	}
	if end < len(items) {
		shown = append(shown, fmt.Sprintf("[%d more; go on with offset %d]", len(items)-end, end))
	}
	return strings.Join(shown, separator), nil
}

// such marks a noun as filtered if there is an argument tag.
func (c *vaultCall) such(noun string) string {
	if c.Str("tag") != "" {
		return "such " + noun
	}
	return noun
}

// deleteNote words its result with a verb.
func (c *vaultCall) deleteNote(kind, verb string) (string, error) {
	key := c.key(kind)
	if c.err != nil {
		return "", c.err
	}
	note, err := c.store.DeleteNote(kind, key)
	return verb + " " + note.Ref(), err
}

// saveNote tells what it replaced, in the words that describe gives.
func (c *vaultCall) saveNote(note vault.Note, describe func(*vault.Note) string) (string, error) {
	if c.err != nil {
		return "", c.err
	}
	old, err := c.store.SaveNote(note)
	saved := "Saved " + noteLine(note)
	if old != nil {
		saved += "\nIt replaces: " + describe(old)
	}
	return saved, err
}

func noteHeading(ref, label string, tags []string) string {
	if label != "" {
		ref += " (" + label + ")"
	}
	if len(tags) > 0 {
		ref += " " + text.FormatTags(tags)
	}
	return ref
}

func noteLine(note vault.Note) string { return noteHeading(note.Ref(), note.Title, note.Tags) }

func showNote(note vault.Note) string { return noteLine(note) + "\n" + note.Body }
