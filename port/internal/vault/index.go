package vault

import (
	"fmt"
	"slices"
	"strings"
)

// indexBatch rows are indexed in one transaction, so that a long backlog does not keep other writers out.
const indexBatch = 200

// document has ref and label to show, and the rest to search. Without a ref its row is passed over.
type document struct{ ref, label, title, tags, body string }

type indexSource struct {
	table    string
	columns  string
	ready    string // SQL: whether the agent (SELECT id FROM me) indexes a row
	document func(columns Row) document
}

// index is an FTS5 table, made by the first search and brought up to date by each.
//
// The table NAME_entries says which row each document came from. Triggers keep the two true: deleting a row
// removes its document, and updating one, which is how a secret is redacted from earlier rows, empties the
// index, so that no word of the old text stays in it.
type index struct {
	name    string
	sources []indexSource
}

func (x index) update(s *Store) error {
	made, err := s.Query("SELECT 1 FROM sqlite_schema WHERE name = ?", x.name)
	if err == nil && len(made) == 0 {
		err = s.Change("create_index", []any{x.name}, x.create)
	}
	if err != nil {
		return err
	}
	for _, source := range x.sources {
		keys, err := s.Query(x.pending(source, "agent, seq")+" ORDER BY agent, seq", s.AgentID)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(keys, indexBatch) {
			add := func(tx *Transaction, _ []any) error { return x.add(tx, source, batch) }
			if err := s.Change("index_rows", []any{source.table, len(batch)}, add); err != nil {
				return err
			}
		}
	}
	return nil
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
func (x index) pending(source indexSource, columns string) string {
	return fmt.Sprintf("WITH me (id) AS (SELECT ?) SELECT %[1]s FROM %[2]s t WHERE (%[3]s)"+
		" AND NOT EXISTS (SELECT 1 FROM %[4]s_entries e WHERE e.source = '%[2]s' AND e.agent = t.agent AND e.seq = t.seq)",
		columns, source.table, source.ready, x.name)
}

func (x index) create(tx *Transaction, _ []any) error {
	statements := []string{
		"CREATE VIRTUAL TABLE IF NOT EXISTS " + x.name +
			" USING fts5(title, tags, body, tokenize = 'porter unicode61 remove_diacritics 2')",
		"CREATE TABLE IF NOT EXISTS " + x.name + "_entries (id INTEGER PRIMARY KEY," +
			" source TEXT, agent TEXT, seq INTEGER, ref TEXT, label TEXT, UNIQUE (source, agent, seq))",
	}
	for _, source := range x.sources {
		entry := fmt.Sprintf("FROM %s_entries WHERE source = '%s' AND agent = old.agent AND seq = old.seq", x.name, source.table)
		statements = append(statements,
			fmt.Sprintf("CREATE TRIGGER IF NOT EXISTS %[1]s_%[2]s_deleted AFTER DELETE ON %[2]s BEGIN"+
				" DELETE FROM %[1]s WHERE rowid = (SELECT id %[3]s); DELETE %[3]s; END", x.name, source.table, entry),
			fmt.Sprintf("CREATE TRIGGER IF NOT EXISTS %[1]s_%[2]s_updated AFTER UPDATE ON %[2]s BEGIN"+
				" DELETE FROM %[1]s; DELETE FROM %[1]s_entries;"+
				" INSERT INTO %[1]s (%[1]s) VALUES ('rebuild'); END", x.name, source.table),
		)
	}
	for _, statement := range statements {
		if _, err := tx.Run(statement); err != nil {
			return err
		}
	}
	return nil
}

func (x index) add(tx *Transaction, source indexSource, keys []Row) error {
	for _, key := range keys {
		// Another process may have indexed or deleted the row since its key was listed.
		rows, err := tx.Run(x.pending(source, source.columns)+" AND agent = ? AND seq = ?", tx.AgentID, key[0], key[1])
		if err == nil && len(rows) > 0 {
			err = x.insert(tx, source.table, key, source.document(rows[0]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x index) insert(tx *Transaction, table string, key Row, doc document) error {
	entry, err := tx.Run("INSERT INTO "+x.name+"_entries VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
		table, key[0], key[1], doc.ref, doc.label)
	if err != nil || doc.ref == "" {
		return err
	}
	body := strings.ReplaceAll(doc.body, "\x00", " ") // snippet() would end at a NUL
	_, err = tx.Run("INSERT INTO "+x.name+" (rowid, title, tags, body) VALUES (?, ?, ?, ?)", entry[0][0], doc.title, doc.tags, body)
	return err
}
