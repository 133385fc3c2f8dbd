// Package rag measures what the vault holds, and how well its search finds it.
package rag

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const commonTerms = 5

// Stats says what there is to retrieve.
type Stats struct {
	Memories, Records, Messages, Links int
	Tags, Untagged                     int
	Terms, Tokens                      int
	MeanTokens                         float64
	CommonTerms                        *py.Dict // how many documents have each
}

// Collect brings the search index up to date, and counts.
func Collect(ctx context.Context, store *vault.Store) (*Stats, error) {
	if err := store.UpdateSearchIndex(ctx); err != nil {
		return nil, err
	}
	notes, err := store.ListNotes("", "")
	if err != nil {
		return nil, err
	}
	edges, err := store.ListEdges()
	if err != nil {
		return nil, err
	}
	s := &Stats{Links: len(edges), CommonTerms: py.NewDict()}
	s.countNotes(notes)
	if err := s.countIndex(store); err != nil {
		return nil, err
	}
	s.MeanTokens = py.Round(float64(s.Tokens)/float64(max(len(notes)+s.Messages, 1)), vault.ScorePlaces)
	return s, nil
}

func (s *Stats) countNotes(notes []vault.Note) {
	tags := map[string]bool{}
	for _, note := range notes {
		if note.Kind == "memory" {
			s.Memories++
		}
		if len(note.Tags) == 0 {
			s.Untagged++
		}
		for _, tag := range note.Tags {
			tags[tag] = true
		}
	}
	s.Records, s.Tags = len(notes)-s.Memories, len(tags)
}

func (s *Stats) countIndex(store *vault.Store) error {
	if _, err := store.Query("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, search_index, row)"); err != nil {
		return err
	}
	totals, err := store.Query("SELECT count(*), coalesce(sum(cnt), 0)," +
		" (SELECT count(*) FROM search_index_entries WHERE ref LIKE 'message:%') FROM temp.terms")
	if err != nil {
		return err
	}
	s.Terms, s.Tokens, s.Messages = totals[0].Int(0), totals[0].Int(1), totals[0].Int(2)
	common, err := store.Query("SELECT term, doc FROM temp.terms ORDER BY doc DESC, term LIMIT ?", commonTerms)
	for _, row := range common {
		s.CommonTerms.Set(py.DecodeReplace([]byte(row.Str(0))), row.Int(1)) // FTS5 may cut a term inside a character
	}
	return err
}

// Dict gives the figures as a JSON object.
func (s *Stats) Dict() *py.Dict {
	return py.NewDict("memories", s.Memories, "records", s.Records, "messages", s.Messages, "links", s.Links,
		"tags", s.Tags, "untagged", s.Untagged, "terms", s.Terms, "tokens", s.Tokens,
		"mean_tokens", s.MeanTokens, "common_terms", s.CommonTerms)
}

// Report gives a line for each figure.
func (s *Stats) Report() string {
	var common []string
	for term, count := range s.CommonTerms.All() {
		common = append(common, fmt.Sprintf("%s (%d)", term, count))
	}
	shown := s.Dict()
	shown.Set("common_terms", cmp.Or(strings.Join(common, ", "), "none"))
	var report strings.Builder
	for name, value := range shown.All() {
		fmt.Fprintf(&report, "%-13s%s\n", name, py.Str(value))
	}
	return report.String()
}
