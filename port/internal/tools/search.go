package tools

import (
	"cmp"
	"fmt"
	"strings"

	"taidiff/port/internal/text"
)

func auditSearch(c *vaultCall) (string, error) {
	limit := c.limit()
	hits, unindexed, err := c.store.SearchAudit(c.ctx, c.Str("query"), c.Str("tool"), c.Str("outcome"), limit+1)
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
	return cmp.Or(strings.Join(blocks, "\n\n"), "No call matches.") + unindexedNote(unindexed, "calls"), nil
}

func search(c *vaultCall) (string, error) { return c.search(c.Str("kind"), hitSnippet) }

func unindexedNote(count int, noun string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("\n\n[%d older %s are not indexed yet, so a match may be missing; each search adds more]", count, noun)
}
