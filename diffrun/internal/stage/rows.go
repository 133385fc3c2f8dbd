package stage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // One driver reads both sides' files.

	"taidiff/cases/wire"
)

const (
	sqliteHeader     = "SQLite format 3\x00"
	maxDatabaseBytes = 64 << 20 // with its journals
	maxRows          = 500_000  // in one table
	// The copy is private, so one lock serves for all its queries.
	options = "_pragma=locking_mode(exclusive)"
)

// errUnreadable marks a database that is damaged or past a limit. It is compared as bytes.
var errUnreadable = errors.New("unreadable database")

// separateIndex matches an FTS5 table that does not store its text. Its rows do not show what it has indexed.
var separateIndex = regexp.MustCompile(`(?is)\busing\s+fts5\s*\(.*\bcontent\s*=`)

// addDatabase puts the tables of an SQLite file on the rows and audit channels. It reads a copy, so that neither a
// side's locks nor the replay of a journal can change what is seen.
func (s *snapshot) addDatabase(ctx context.Context, name string) error {
	scratch, err := os.MkdirTemp(s.root.Name(), ".rows-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "db")
	var size int64
	var sidecars []string
	for _, suffix := range []string{"", "-wal", "-journal", "-shm"} {
		info, err := s.root.Lstat(name + suffix)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if size += info.Size(); size > maxDatabaseBytes {
			return errUnreadable
		}
		if sidecars = append(sidecars, name+suffix); suffix == "-shm" { // SQLite rebuilds it from the log.
			continue
		}
		if err := copyOut(s.root, name+suffix, info, file+suffix); err != nil {
			return err
		}
	}
	prefix := wire.Text([]byte(name)) + ":"
	tables, err := readDatabase(ctx, file, func(table string) bool { return s.ignoresTable(prefix + table) })
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	for table, rows := range tables {
		switch {
		case s.ignoresTable(prefix + table):
		case table != "" && table == s.config.AuditTable:
			s.audit[prefix+table] = rows
		default:
			s.rows[prefix+table] = rows
		}
	}
	for _, sidecar := range sidecars {
		s.sidecars[sidecar] = true
	}
	return nil
}

// ignoresTable heeds only globs with a colon, so that one meant for files hides no table by chance.
func (s *snapshot) ignoresTable(key string) bool {
	return slices.ContainsFunc(s.config.Ignore, func(glob string) bool {
		return strings.Contains(glob, ":") && matchesAny([]string{glob}, key)
	})
}

type database struct {
	db *sql.DB
}

// readDatabase returns the rows of each table, and two tables of its own making: $version and $columns.
func readDatabase(ctx context.Context, file string, ignored func(table string) bool) (map[string]wire.Array, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // The temp schema belongs to one connection.
	d := database{db}
	version, err := d.query(ctx, "PRAGMA user_version")
	if err != nil {
		return nil, err
	}
	// Virtual tables come first: where one cannot be read, its shadow tables stand in for it.
	list, err := d.query(ctx, `SELECT l.name, l.type, l.wr, s.sql FROM pragma_table_list l JOIN sqlite_schema s
		ON s.name = l.name AND s.type = 'table' WHERE l.schema = 'main' AND l.name NOT LIKE 'sqlite\_%' ESCAPE '\'
		ORDER BY l.type != 'virtual', l.name`)
	if err != nil {
		return nil, err
	}
	tables := map[string]wire.Array{"$version": version}
	columns := wire.Array{}
	var unread []string
	for _, item := range list {
		row := item.(wire.Object)
		name, _ := row.Get("name").(string)
		definition, _ := row.Get("sql").(string)
		virtual := row.Get("type") == "virtual"
		standsIn := slices.ContainsFunc(unread, func(owner string) bool { return strings.HasPrefix(name, owner+"_") })
		if ignored(name) || row.Get("type") == "shadow" && !standsIn {
			continue
		}
		names, rows, err := d.table(ctx, name, virtual, row.Get("wr") == wire.Int("0"))
		if err == nil && virtual && separateIndex.MatchString(definition) {
			tables[name+"$index"], err = d.index(ctx, name)
		}
		switch {
		case err == nil:
			tables[name] = rows
		case virtual:
			unread = append(unread, name)
		default:
			return nil, err
		}
		columns = append(columns, wire.Object{{Key: "table", Value: name}, {Key: "columns", Value: strings.Join(names, ", ")}})
	}
	tables["$columns"] = columns
	return tables, nil
}

// table returns a table's column names, and its rows in the order of its primary key, then of its rowid.
func (d database) table(ctx context.Context, name string, virtual, hasRowid bool) ([]string, wire.Array, error) {
	info, err := d.query(ctx, "PRAGMA main.table_xinfo("+quote(name)+")")
	if err != nil {
		return nil, nil, err
	}
	var names, selected, order []string
	keys := map[wire.Value]string{}
	for _, item := range info {
		if item.(wire.Object).Get("hidden") == wire.Int("1") {
			continue
		}
		column, _ := item.(wire.Object).Get("name").(string)
		names = append(names, column)
		keys[item.(wire.Object).Get("pk")] = column
		// The plus sign hides the declared type, from which the driver would parse times.
		selected = append(selected, "+t."+quote(column)+" AS "+quote(column))
	}
	for position := 1; position <= len(names); position++ {
		if column, ok := keys[wire.IntOf(position)]; ok {
			order = append(order, "t."+quote(column)+" COLLATE BINARY")
		}
	}
	for _, alias := range []string{"rowid", "_rowid_", "oid"} {
		if hasRowid && !slices.ContainsFunc(names, func(column string) bool { return strings.EqualFold(column, alias) }) {
			order = append(order, "t."+alias)
			if virtual { // Its rowid is all that ties a search table to the rows that it finds.
				selected = slices.Insert(selected, 0, "t."+alias+" AS "+alias)
			}
			break
		}
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM main." + quote(name) + " t"
	if len(order) > 0 {
		query += " ORDER BY " + strings.Join(order, ", ")
	}
	rows, err := d.query(ctx, query)
	return names, rows, err
}

// index returns each place of each term in an FTS5 table.
func (d database) index(ctx context.Context, name string) (wire.Array, error) {
	terms := "temp." + quote(name+"$index")
	if _, err := d.db.ExecContext(ctx, "CREATE VIRTUAL TABLE "+terms+" USING fts5vocab(main, "+quote(name)+", instance)"); err != nil {
		return nil, err
	}
	return d.query(ctx, "SELECT doc, col, offset, term FROM "+terms+" ORDER BY 1, 2, 3, 4")
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// query returns each row as an Object whose values keep their storage class.
func (d database) query(ctx context.Context, query string, args ...any) (wire.Array, error) {
	rows, err := d.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	out := wire.Array{}
	for rows.Next() {
		if len(out) == maxRows {
			return nil, fmt.Errorf("more than %d rows", maxRows)
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make(wire.Object, len(names))
		for i, name := range names {
			row[i].Key = wire.Text([]byte(name))
			switch v := values[i].(type) {
			case nil, float64:
				row[i].Value = v
			case int64:
				row[i].Value = wire.IntOf(v)
			case string:
				row[i].Value = wire.Text([]byte(v))
			case []byte:
				row[i].Value = wire.Bytes(v)
			default:
				return nil, fmt.Errorf("column %s: the driver gave a %T", name, v)
			}
		}
		out = append(out, row)
	}
	return out, rows.Err()
}
