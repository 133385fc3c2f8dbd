package vault

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"taidiff/port/internal/text"
)

const (
	// Earlier searches hold every word that they found, so they are listed only when asked for.
	auditFilter = " WHERE a.agent = ? AND ? IN (a.tool, iif(a.tool = 'audit_search', NULL, '')) AND ? IN (a.outcome, '')" +
		" ORDER BY a.seq DESC LIMIT ?"
	auditColumns = "SELECT a.seq, a.at, a.tool, a.arguments, a.outcome"
	auditLatest  = auditColumns + ", a.result FROM audit a" + auditFilter
	auditMatches = auditColumns + ", e.id FROM audit_index(?) CROSS JOIN audit_index_entries e ON e.id = audit_index.rowid" +
		" CROSS JOIN audit a ON a.agent = e.agent AND a.seq = e.seq" + auditFilter
)

// In JSON text these would join the word that follows.
var joiningEscape = regexp.MustCompile(`\\[\\nrt]`)

var auditIndex = index{"audit_index", []indexSource{
	{"audit", "seq, tool, arguments, result", "agent = (SELECT id FROM me)", callDocument, "tool || arguments || result"},
}}

// AuditHit is a tool call that a search found.
type AuditHit struct {
	Seq                      int
	At                       time.Time
	Tool, Arguments, Outcome string
	Result                   string // with a query, the part that best fits it
}

func callDocument(row Row) document {
	arguments := joiningEscape.ReplaceAllString(row.Str(2), " ")
	return document{ref: fmt.Sprint("audit:", row.Int(0)), title: arguments, tags: row.Str(1), body: row.Str(3)}
}

func auditHitOf(row Row) AuditHit {
	return AuditHit{row.Int(0), row.Time(1), row.Str(2), row.Str(3), row.Str(4), row.Str(5)}
}

// SearchAudit gives this agent's latest calls that have every word of the query, and how many calls are
// unindexed. An empty filter lets all through.
func (s *Store) SearchAudit(ctx context.Context, query, tool, outcome string, limit int) ([]AuditHit, int, error) {
	var hits []AuditHit
	if query == "" {
		rows, err := s.Query(auditLatest, s.AgentID, tool, outcome, limit)
		for _, row := range rows {
			hits = append(hits, auditHitOf(row))
		}
		return hits, 0, err
	}
	match, err := text.FTSQuery(s.Redact(query), "AND")
	if err != nil {
		return nil, 0, err
	}
	unindexed, err := auditIndex.update(ctx, s, match)
	if err != nil {
		return nil, 0, err
	}
	rows, err := s.Query(auditMatches, match, s.AgentID, tool, outcome, limit)
	if err != nil {
		return nil, 0, err
	}
	for _, row := range rows {
		hit := auditHitOf(row)
		if hit.Result, err = auditIndex.snippet(s, match, row.Int(5)); err != nil {
			return nil, 0, err
		}
		hits = append(hits, hit)
	}
	return hits, unindexed, nil
}
