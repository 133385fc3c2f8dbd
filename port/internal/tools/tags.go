package tools

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"taidiff/port/internal/text"
)

func listTags(c *vaultCall) (string, error) {
	notes, err := c.notes("")
	if err != nil {
		return "", err
	}
	if c.Str("tag") != "" {
		return showPage(c, notes, noteLine, "such memories or records", "\n")
	}
	counts := map[string]int{}
	for _, note := range notes {
		for _, tag := range note.Tags {
			counts[tag]++
		}
	}
	ranked := slices.SortedFunc(maps.Keys(counts),
		func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return showPage(c, ranked, func(tag string) string { return fmt.Sprintf("#%s %d", tag, counts[tag]) }, "tags", "\n")
}

func retag(c *vaultCall) (string, error) {
	kind := c.Str("kind")
	key, add, remove := c.key(kind), c.tags("add"), c.tags("remove")
	if len(add)+len(remove) == 0 {
		c.fail(errors.New("give a tag in 'add' or in 'remove'"))
	}
	if c.err != nil {
		return "", c.err
	}
	tags, err := c.store.RetagNote(kind, key, add, remove)
	return fmt.Sprintf("%s:%s now has %s", kind, key, cmp.Or(text.FormatTags(tags), "no tags")), err
}
