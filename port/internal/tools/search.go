package tools

import (
	"cmp"
	"fmt"
	"strings"

	"taidiff/port/internal/text"
)

func auditSearch(c *vaultCall) (string, error) {
	limit := c.limit()
	hits, err := c.store.SearchAudit(c.Str("query"), c.Str("tool"), c.Str("outcome"), limit+1)
	if err != nil {
		return "", err
	}
	var blocks []string
	for _, hit := range hits[:min(limit, len(hits))] {
		blocks = append(blocks, fmt.Sprintf("call %d, %s, %s: %s\n%s", hit.Seq, text.UTCMinute(hit.At), hit.Outcome,
			text.Excerpt(hit.Tool+" "+hit.Arguments, excerptLength), text.Excerpt(hit.Result, excerptLength)))
	}
	if len(hits) > limit {
		blocks = append(blocks, "[earlier calls match too]")
	}
	return cmp.Or(strings.Join(blocks, "\n\n"), "No call matches."), nil
}

func search(c *vaultCall) (string, error) { return c.search(c.Str("kind"), hitSnippet) }
