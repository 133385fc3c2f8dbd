package vault

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	indexBatch    = 200  // rows indexed in one transaction
	rowsPerSearch = 2000 // of a longer history, so that no search takes long
	scanPage      = 5000

	// SQLite keeps no queue: a waiting writer looks every 0.1 s, so a long job must leave it a gap.
	busyTime = 500 * time.Millisecond
	gapTime  = 120 * time.Millisecond
)

// document has ref and label to show, and the rest to search. Without a ref its row is passed over.
type document struct{ ref, label, title, tags, body string }

type indexSource struct {
	table    string
	columns  string
	ready    string // SQL: whether the agent (SELECT id FROM me) indexes a row
	document func(columns Row) document
	// historyText is SQL, for one agent's history: a row's text, to tell if it is worth indexing now.
	historyText string
}

// index is an FTS5 table, made by the first search and brought up to date by each.
//
// The table NAME_entries says which row each document came from. Triggers keep the two true: deleting a row
// removes its document, and updating one empties the index, so that no word of the old text stays in it.
type index struct {
	name    string
	sources []indexSource
}

// update indexes what is new, and gives how many rows are left. With a query it takes only a part of a long
// history, and first the rows that are likely to match.
func (x index) update(ctx context.Context, s *Store, match string) (left int, err error) {
	made, err := s.Query("SELECT 1 FROM sqlite_schema WHERE name = ?", x.name)
	if err == nil && len(made) == 0 {
		err = s.change("create_index", fields{x.name}, x.create)
	}
	if err != nil {
		return 0, err
	}
	rested := time.Now()
	for _, source := range x.sources {
		rowids, pending, err := x.choose(ctx, s, source, match)
		if err != nil {
			return 0, err
		}
		left += pending - len(rowids)
		for batch := range slices.Chunk(rowids, indexBatch) {
			if ctx.Err() != nil {
				return 0, context.Cause(ctx)
			}
			if time.Since(rested) > busyTime {
				time.Sleep(gapTime)
				rested = time.Now()
			}
			add := func(tx *transaction) error { return x.add(tx, source, batch) }
			if err := s.change("index_rows", fields{source.table, len(batch)}, add); err != nil {
				return 0, err
			}
		}
	}
	return left, nil
}

// choose gives the rows to index now, and how many are pending.
func (x index) choose(ctx context.Context, s *Store, source indexSource, match string) ([]int, int, error) {
	var pending []int
	if match == "" || source.historyText == "" {
		rows, err := s.Query(x.pending(source, "rowid", "t")+" ORDER BY agent, seq", s.AgentID)
		for _, row := range rows {
			pending = append(pending, row.Int(0))
		}
		return pending, len(pending), err
	}
	likely := newLikelyRows(match)
	statement := x.pending(source, "rowid, seq, "+source.historyText, "t") + " AND seq > ? ORDER BY seq LIMIT ?"
	for after := 0; ctx.Err() == nil; {
		page, err := s.Query(statement, s.AgentID, after, scanPage)
		if len(page) == 0 {
			return likely.best(rowsPerSearch), len(likely.all), err
		}
		for _, row := range page {
			likely.add(row.Int(0), row.Str(2))
			after = row.Int(1)
		}
	}
	return nil, 0, context.Cause(ctx)
}

// snippet gives the part of a document's body that best fits the query.
func (x index) snippet(s *Store, match string, entry int) (string, error) {
	statement := fmt.Sprintf("SELECT snippet(%[1]s, 2, '', '', '...', 32) FROM %[1]s(?) WHERE rowid = ?", x.name)
	rows, err := s.Query(statement, match, entry)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0].Str(0), err
}

// pending gives the query for the rows that an agent, its one parameter, has yet to index.
func (x index) pending(source indexSource, columns, alias string) string {
	return fmt.Sprintf("WITH me (id) AS (SELECT ?) SELECT %[1]s FROM %[2]s %[5]s WHERE (%[3]s)"+
		" AND NOT EXISTS (SELECT 1 FROM %[4]s_entries e WHERE e.source = '%[2]s' AND e.agent = t.agent AND e.seq = t.seq)",
		columns, source.table, source.ready, x.name, alias)
}

func (x index) create(tx *transaction) error {
	statements := []string{
		"CREATE VIRTUAL TABLE IF NOT EXISTS " + x.name +
			" USING fts5(title, tags, body, tokenize = 'porter unicode61 remove_diacritics 2')",
		"CREATE TABLE IF NOT EXISTS " + x.name + "_entries (id INTEGER PRIMARY KEY," +
			" source TEXT, agent TEXT, seq INTEGER, ref TEXT, label TEXT, UNIQUE (source, agent, seq))",
	}
	for _, source := range x.sources {
		entry := fmt.Sprintf("FROM %s_entries WHERE source = '%s' AND agent = old.agent AND seq = old.seq",
			x.name, source.table)
		statements = append(statements,
			fmt.Sprintf("CREATE TRIGGER IF NOT EXISTS %[1]s_%[2]s_deleted AFTER DELETE ON %[2]s BEGIN"+
				" DELETE FROM %[1]s WHERE rowid = (SELECT id %[3]s); DELETE %[3]s; END", x.name, source.table, entry),
			fmt.Sprintf("CREATE TRIGGER IF NOT EXISTS %[1]s_%[2]s_updated AFTER UPDATE ON %[2]s BEGIN"+
				" DELETE FROM %[1]s; DELETE FROM %[1]s_entries;"+
				" INSERT INTO %[1]s (%[1]s) VALUES ('rebuild'); END", x.name, source.table),
		)
	}
	return tx.runAll(statements)
}

// drop comes before rows are rewritten, because it is much quicker than the trigger.
func (x index) drop(tx *transaction) error {
	var statements []string
	for _, source := range x.sources {
		for _, event := range []string{"deleted", "updated"} {
			statements = append(statements, fmt.Sprintf("DROP TRIGGER IF EXISTS %s_%s_%s", x.name, source.table, event))
		}
	}
	return tx.runAll(append(statements, "DROP TABLE IF EXISTS "+x.name, "DROP TABLE IF EXISTS "+x.name+"_entries"))
}

func (x index) covers(table string) bool {
	return slices.ContainsFunc(x.sources, func(source indexSource) bool { return source.table == table })
}

func (x index) add(tx *transaction, source indexSource, rowids []int) error {
	list, _ := json.Marshal(rowids) // Numbers cannot fail.
	// Another process may have indexed or deleted a row since it was listed.
	rows, err := tx.run(x.pending(source, "agent, seq, "+source.columns, "t NOT INDEXED")+
		" AND rowid IN (SELECT value FROM json_each(?)) ORDER BY agent, seq", tx.store.AgentID, string(list))
	if err != nil {
		return err
	}
	last, err := tx.run("SELECT coalesce(max(id), 0) FROM " + x.name + "_entries")
	if err != nil {
		return err
	}
	var entries, documents []Row
	for i, row := range rows {
		id, doc := last[0].Int(0)+i+1, source.document(row[2:])
		entries = append(entries, Row{id, source.table, row[0], row[1], doc.ref, doc.label})
		if doc.ref != "" {
			body := strings.ReplaceAll(doc.body, "\x00", " ") // snippet() would end at a NUL.
			documents = append(documents, Row{id, doc.title, doc.tags, body})
		}
	}
	if err := tx.runEach("INSERT INTO "+x.name+"_entries VALUES (?, ?, ?, ?, ?, ?)", entries); err != nil {
		return err
	}
	return tx.runEach("INSERT INTO "+x.name+" (rowid, title, tags, body) VALUES (?, ?, ?, ?)", documents)
}
