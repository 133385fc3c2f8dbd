package tools

import (
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
)

const maxMemory = 2000

func remember(c *vaultCall) (string, error) {
	key, value := c.key("memory"), c.text("value", maxMemory)
	tags, err := text.NormalizeTags(append(c.tags("tags"), text.ExtractTags(value)...))
	c.fail(err)
	note := vault.Note{Kind: "memory", Key: key, Body: value, Tags: tags}
	return c.saveNote(note, func(old *vault.Note) string { return old.Body })
}

func recall(c *vaultCall) (string, error) {
	if c.Str("query") != "" {
		return c.search("memory", func(hit vault.Hit) (string, error) {
			note, err := c.store.GetNote(hit.Kind, hit.Key)
			return note.Body, err
		})
	}
	notes, err := c.notes("memory")
	if err != nil {
		return "", err
	}
	return showPage(c, notes, showNote, c.such("memories"), "\n\n")
}

func forget(c *vaultCall) (string, error) { return c.deleteNote("memory", "Forgot") }
