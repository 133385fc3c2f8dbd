package vault

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"modernc.org/sqlite"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// transaction is one change under way.
type transaction struct {
	now   time.Time
	store *Store
	tx    *sql.Tx
}

// run runs one statement and gives its rows. Lists and dicts are bound as JSON text, and times as seconds.
func (t *transaction) run(statement string, params ...any) ([]Row, error) {
	rows, err := collect(t.tx.Query(statement, columns(params)...))
	return rows, t.store.failure(err)
}

func (t *transaction) runAll(statements []string) error {
	for _, statement := range statements {
		if _, err := t.run(statement); err != nil {
			return err
		}
	}
	return nil
}

// runEach runs one statement with each row of parameters.
func (t *transaction) runEach(statement string, rows []Row) error {
	prepared, err := t.tx.Prepare(statement)
	if err != nil {
		return t.store.failure(err)
	}
	defer prepared.Close()
	for _, row := range rows {
		if _, err := prepared.Exec(columns(row)...); err != nil {
			return t.store.failure(err)
		}
	}
	return nil
}

// nextKey counts from 1 for each agent and name. A number is never given out twice.
func (t *transaction) nextKey(name string) (int, error) {
	rows, err := t.run("INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last",
		t.store.AgentID, name)
	if err != nil {
		return 0, err
	}
	return rows[0].Int(0), nil
}

// append adds a row to a table whose first columns are agent, seq and at, and gives its seq.
func (t *transaction) append(table string, values ...any) (int, error) {
	seq, err := t.nextKey(table)
	if err != nil {
		return 0, err
	}
	statement := "INSERT INTO " + table + " VALUES (?, ?, ?" + strings.Repeat(", ?", len(values)) + ")"
	_, err = t.run(statement, append([]any{t.store.AgentID, seq, t.now}, values...)...)
	return seq, err
}

// Row holds nil, int64, float64, string and []byte values. Its methods give zero for another type.
type Row []any

// Int gives an INTEGER column.
func (r Row) Int(column int) int { n, _ := r[column].(int64); return int(n) }

// Float gives a REAL column.
func (r Row) Float(column int) float64 { x, _ := r[column].(float64); return x }

// Time gives a column of seconds since 1970.
func (r Row) Time(column int) time.Time { return host.FromUnixSeconds(r.Float(column)) }

// Str gives a TEXT column.
func (r Row) Str(column int) string { s, _ := r[column].(string); return s }

func collect(rows *sql.Rows, err error) ([]Row, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all []Row
	for rows.Next() {
		row, targets := make(Row, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func columns(params []any) []any {
	bound := make([]any, len(params))
	for i, param := range params {
		switch param := param.(type) {
		case []any, []string, *py.Dict:
			bound[i] = py.Dumps(param)
		case time.Time:
			bound[i] = host.UnixSeconds(param)
		case string:
			bound[i] = text.WellFormed(param)
		default:
			bound[i] = param
		}
	}
	return bound
}

// driverWording is what the driver puts around SQLite's own message.
var driverWording = regexp.MustCompile(`^[^:]*: | \(\d+\)( \(SQLITE_BUSY\))?$`)

// failure names the vault in an error. It gives nil for nil.
func (s *Store) failure(err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*sqlite.Error](err); ok {
		err = errors.New(driverWording.ReplaceAllString(err.Error(), ""))
	}
	return fmt.Errorf("vault %s: %w", py.FSDecode(s.Path), err)
}
