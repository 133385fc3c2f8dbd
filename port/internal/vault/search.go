package vault

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// ScorePlaces is what every score is rounded to before it is ranked or shown.
const ScorePlaces = 6

// The latest prompt and what follows it are left out, or every search would find the request for it.
const earlierMessages = "agent = (SELECT id FROM me) AND seq < (SELECT seq FROM messages WHERE agent = (SELECT id FROM me)" +
	" AND iif(json_valid(body), json_extract(body, '$.role'), '') = 'user' ORDER BY seq DESC LIMIT 1)"

const searchMatches = "SELECT bm25(search_index, 2, 2, 1), e.ref, e.id, e.label, tags" +
	" FROM search_index(?) JOIN search_index_entries e ON e.id = search_index.rowid" +
	" WHERE e.source = 'notes' OR e.agent = ?"

var searchIndex = index{"search_index", []indexSource{
	{"notes", noteColumns, "TRUE", noteDocument, ""},
	{"messages", "seq, at, body", earlierMessages, messageDocument, `iif(body LIKE '{"role": "tool"%', '', body)`},
}}

// Hit is a memory, a record or a message that a search found.
type Hit struct {
	Kind, Key, Label string
	Tags             []string
	Score            float64
	Snippet          string

	entry int
}

// Ref names what was found.
func (h Hit) Ref() string { return h.Kind + ":" + h.Key }

func noteDocument(row Row) document {
	note := noteOf(row)
	return document{ref: note.Ref(), label: note.Title, title: note.Key + " " + note.Title, tags: row.Str(4), body: note.Body}
}

func messageDocument(row Row) document {
	message, _ := py.Loads(row.Str(2)) // AddMessage wrote it
	role, content := text.Member[string](message, "role"), text.Member[string](message, "content")
	if role != "user" && role != "assistant" || content == "" {
		return document{}
	}
	return document{ref: fmt.Sprint("message:", row.Int(0)), label: role + ", " + text.UTCMinute(row.Time(1)), body: content}
}

// UpdateSearchIndex indexes the notes, and this agent's earlier messages, that are new.
func (s *Store) UpdateSearchIndex(ctx context.Context) error {
	_, err := searchIndex.update(ctx, s, "")
	return err
}

// Found is the result of a search.
type Found struct {
	Hits      []Hit
	Total     int // of documents that match
	Unindexed int // older messages, in which a match may have been missed
}

// Search gives the best documents that have any word of the query. An empty filter lets all through.
func (s *Store) Search(ctx context.Context, query string, limit int, kind, tag string) (Found, error) {
	match, err := text.FTSQuery(s.Redact(query), "OR")
	if err != nil {
		return Found{}, err
	}
	unindexed, err := searchIndex.update(ctx, s, match)
	if err != nil {
		return Found{}, err
	}
	if tag != "" || kind != "" && kind != "message" {
		unindexed = 0
	}
	rows, err := s.Query(searchMatches, match, s.AgentID)
	if err != nil {
		return Found{}, err
	}
	var hits []Hit
	for _, row := range rows {
		// bm25() is negative, and its last bits depend on the build of SQLite.
		score := math.Abs(py.Round(row.Float(0), ScorePlaces))
		hit := Hit{Score: score, entry: row.Int(2), Label: row.Str(3), Tags: py.Fields(row.Str(4))}
		hit.Kind, hit.Key, _ = strings.Cut(row.Str(1), ":")
		if (kind == "" || kind == hit.Kind) && (tag == "" || slices.Contains(hit.Tags, tag)) {
			hits = append(hits, hit)
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key), a.entry-b.entry)
	})
	best := firstOf(hits, limit)
	for i, hit := range best {
		if best[i].Snippet, err = searchIndex.snippet(s, match, hit.entry); err != nil {
			return Found{}, err
		}
	}
	return Found{best, len(hits), unindexed}, nil
}

// firstOf takes any limit, since a user's own schema may not bound it.
func firstOf(hits []Hit, limit int) []Hit { return hits[:max(0, min(limit, len(hits)))] }
