package stage

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // One driver reads both sides' files.

	"taidiff/cases/wire"
)

const (
	maxRows = 500_000 // in one table
	// exclusiveLock lets one lock serve for all queries, which is safe because the file is a private copy.
	exclusiveLock = "_pragma=locking_mode(exclusive)"
)

// separateIndex matches an FTS5 table that does not store its text. Its rows do not show what it has indexed.
var separateIndex = regexp.MustCompile(`(?is)\busing\s+fts5\s*\(.*\bcontent\s*=`)

// externalContent matches a search table that keeps its text in a table of the user's, or nowhere.
var externalContent = regexp.MustCompile(`(?is)\busing\s+fts[45]\s*\(.*\bcontent\s*=`)

// A database is an open SQLite file.
type database struct {
	db *sql.DB
}

type tableInfo struct {
	name       string
	definition string // its CREATE statement
	virtual    bool
	shadow     bool // It holds the data of a virtual table.
	hasRowid   bool
}

// readDatabase returns the rows of each table, and two tables of its own making: $version and $columns.
func readDatabase(ctx context.Context, file string, ignored func(table string) bool) (map[string]wire.Array, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: exclusiveLock}).String())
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
	tables, err := d.listTables(ctx)
	if err != nil {
		return nil, err
	}
	contents := map[string]wire.Array{"$version": version}
	columns := wire.Array{}
	var unreadable []string // virtual tables, whose shadow tables are read in their place
	for _, table := range tables {
		if ignored(table.name) || table.shadow && !table.belongsToAny(unreadable) {
			continue
		}
		names, rows, err := d.readTable(ctx, table)
		if err == nil && table.virtual && separateIndex.MatchString(table.definition) {
			contents[table.name+"$index"], err = d.readIndex(ctx, table.name)
		}
		switch {
		case err == nil:
			contents[table.name] = rows
		case table.virtual:
			unreadable = append(unreadable, table.name)
		default:
			return nil, err
		}
		columns = append(columns, wire.Object{
			{Key: "table", Value: table.name},
			{Key: "columns", Value: strings.Join(names, ", ")},
		})
	}
	contents["$columns"] = columns
	return contents, nil
}

// belongsToAny reports whether a shadow table is named after one of the virtual tables.
func (t tableInfo) belongsToAny(virtual []string) bool {
	return slices.ContainsFunc(virtual, func(owner string) bool { return strings.HasPrefix(t.name, owner+"_") })
}

// listTables puts virtual tables first, because they decide which shadow tables must be read.
func (d database) listTables(ctx context.Context) ([]tableInfo, error) {
	rows, err := d.query(ctx, `SELECT l.name, l.type, l.wr, s.sql FROM pragma_table_list l JOIN sqlite_schema s
		ON s.name = l.name AND s.type = 'table' WHERE l.schema = 'main' AND l.name NOT LIKE 'sqlite\_%' ESCAPE '\'
		ORDER BY l.type != 'virtual', l.name`)
	if err != nil {
		return nil, err
	}
	var tables []tableInfo
	// SQLite tells a shadow table by its name alone, also where the virtual table has none of that name.
	usersOwn := map[string]bool{}
	for _, item := range rows {
		row := item.(wire.Object)
		name, _ := row.Get("name").(string)
		definition, _ := row.Get("sql").(string)
		if row.Get("type") == "virtual" && externalContent.MatchString(definition) {
			usersOwn[strings.ToLower(name)+"_content"] = true
		}
		tables = append(tables, tableInfo{
			name:       name,
			definition: definition,
			virtual:    row.Get("type") == "virtual",
			shadow:     row.Get("type") == "shadow" && !usersOwn[strings.ToLower(name)],
			hasRowid:   row.Get("wr") == wire.Int("0"),
		})
	}
	return tables, nil
}

// listColumns returns a table's visible columns, and those of its primary key in the key's order.
func (d database) listColumns(ctx context.Context, table string) (columns, key []string, err error) {
	rows, err := d.query(ctx, "PRAGMA main.table_xinfo("+quoteName(table)+")")
	if err != nil {
		return nil, nil, err
	}
	byKeyPosition := map[wire.Value]string{}
	for _, item := range rows {
		row := item.(wire.Object)
		if row.Get("hidden") == wire.Int("1") {
			continue
		}
		column, _ := row.Get("name").(string)
		columns = append(columns, column)
		byKeyPosition[row.Get("pk")] = column
	}
	for position := 1; position <= len(columns); position++ {
		if column, ok := byKeyPosition[wire.IntOf(position)]; ok {
			key = append(key, column)
		}
	}
	return columns, key, nil
}

// readTable returns a table's column names, and its rows in the order of its primary key, then of its rowid.
func (d database) readTable(ctx context.Context, table tableInfo) ([]string, wire.Array, error) {
	columns, key, err := d.listColumns(ctx, table.name)
	if err != nil {
		return nil, nil, err
	}
	var selected, order []string
	for _, column := range columns {
		// The plus sign hides the declared type, from which the driver would parse times.
		selected = append(selected, "+t."+quoteName(column)+" AS "+quoteName(column))
	}
	for _, column := range key {
		order = append(order, "t."+quoteName(column)+" COLLATE BINARY")
	}
	if rowid := rowidName(columns); rowid != "" && table.hasRowid {
		order = append(order, "t."+rowid)
		if table.virtual { // Its rowid is all that ties a search table to the rows that it finds.
			selected = slices.Insert(selected, 0, "t."+rowid+" AS "+rowid)
		}
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM main." + quoteName(table.name) + " t"
	if len(order) > 0 {
		query += " ORDER BY " + strings.Join(order, ", ")
	}
	rows, err := d.query(ctx, query)
	return columns, rows, err
}

// rowidName returns the first of SQLite's names for the rowid that no column has taken, or "".
func rowidName(columns []string) string {
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }) {
			return name
		}
	}
	return ""
}

// readIndex returns each occurrence of each term in an FTS5 table.
func (d database) readIndex(ctx context.Context, table string) (wire.Array, error) {
	terms := "temp." + quoteName(table+"$index")
	create := "CREATE VIRTUAL TABLE " + terms + " USING fts5vocab(main, " + quoteName(table) + ", instance)"
	if _, err := d.db.ExecContext(ctx, create); err != nil {
		return nil, err
	}
	return d.query(ctx, "SELECT doc, col, offset, term FROM "+terms+" ORDER BY 1, 2, 3, 4")
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// query returns each row as an Object.
func (d database) query(ctx context.Context, query string) (wire.Array, error) {
	rows, err := d.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(columns))
	targets := make([]any, len(columns))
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
		row, err := rowObject(columns, values)
		if err != nil {
			return nil, err
		}
		out = append(out, row)
	}
	return out, rows.Err()
}

// rowObject converts the driver's values. Each keeps its storage class.
func rowObject(columns []string, values []any) (wire.Object, error) {
	row := make(wire.Object, len(columns))
	for i, column := range columns {
		row[i].Key = wire.Text([]byte(column))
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
			return nil, fmt.Errorf("column %s: the driver gave a %T", column, v)
		}
	}
	return row, nil
}
