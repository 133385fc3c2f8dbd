package tools

import "taidiff/port/internal/vault"

const maxRecord = 64000

func recordSave(c *vaultCall) (string, error) {
	note := vault.Note{
		Kind:  "record",
		Key:   c.key("record"),
		Title: c.name("title"),
		Body:  c.text("body", maxRecord),
		Tags:  c.tags("tags"),
	}
	return c.saveNote(note, func(old *vault.Note) string { return old.Title })
}

func recordGet(c *vaultCall) (string, error) {
	key := c.key("record")
	if c.err != nil {
		return "", c.err
	}
	note, err := c.store.GetNote("record", key)
	return showNote(note), err
}

func recordList(c *vaultCall) (string, error) {
	notes, err := c.notes("record")
	if err != nil {
		return "", err
	}
	return showPage(c, notes, noteLine, c.such("records"), "\n")
}

func recordSearch(c *vaultCall) (string, error) { return c.search("record", hitSnippet) }

func recordDelete(c *vaultCall) (string, error) { return c.deleteNote("record", "Deleted") }
