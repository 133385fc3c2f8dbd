package vault

import (
	"fmt"
	"reflect"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const scrubPage = 1000

type rowKind int

const (
	logRows    rowKind = iota // They are many, and none is ever deleted.
	resultRows                // They tell how a job or a goal ended.
	savedRows                 // The user had them saved, so they are rewritten only with approval.
)

// textTable lists a table's columns of free text. The others hold names, ids and paths that find a row.
type textTable struct {
	name    string
	kind    rowKind
	columns []string
}

var textTables = []textTable{
	{"messages", logRows, []string{"body"}},
	{"audit", logRows, []string{"arguments", "result"}},
	{"schedule_runs", resultRows, []string{"result"}},
	{"verdicts", resultRows, []string{"goal", "failures"}},
	{"notes", savedRows, []string{"key", "title", "body", "tags"}},
	{"edges", savedRows, []string{"subject", "relation", "object"}},
	{"bots", savedRows, []string{"instructions", "model"}},
	{"schedules", savedRows, []string{"prompt"}},
}

// scan looks for a value in a table.
type scan struct {
	table    textTable
	redactor text.Redactor
	last     int   // the last rowid that was read
	found    []int // the rows that hold the value
}

// advance reads the rows that are new since it last ran.
func (s *scan) advance(query func(string, ...any) ([]Row, error)) error {
	statement := fmt.Sprintf("SELECT rowid, %s FROM %s WHERE rowid > ? ORDER BY rowid LIMIT ?",
		strings.Join(s.table.columns, ", "), s.table.name)
	for {
		page, err := query(statement, s.last, scrubPage)
		if len(page) == 0 {
			return err
		}
		for _, row := range page {
			s.last = row.Int(0)
			hidden, err := s.hidden(row[1:])
			if err != nil {
				return err
			}
			if !reflect.DeepEqual(hidden, row[1:]) {
				s.found = append(s.found, s.last)
			}
		}
	}
}

// rewrite hides the value in the rows that were found.
func (s *scan) rewrite(tx *transaction) error {
	for _, index := range []index{searchIndex, auditIndex} {
		if len(s.found) > 0 && index.covers(s.table.name) {
			if err := index.drop(tx); err != nil {
				return err
			}
		}
	}
	read := fmt.Sprintf("SELECT %s FROM %s WHERE rowid = ?", strings.Join(s.table.columns, ", "), s.table.name)
	update := fmt.Sprintf("UPDATE %s SET %s = ? WHERE rowid = ?", s.table.name, strings.Join(s.table.columns, " = ?, "))
	for _, rowid := range s.found {
		rows, err := tx.run(read, rowid)
		if err != nil {
			return err
		}
		for _, row := range rows {
			hidden, err := s.hidden(row)
			if err != nil {
				return err
			}
			if _, err := tx.run(update, append(hidden, rowid)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) hidden(texts Row) (Row, error) {
	if s.table.name != "messages" {
		return text.MapStrings([]any(texts), s.redactor.Hide).([]any), nil
	}
	message, err := py.Loads(texts.Str(0))
	changed := false
	clean := text.MapStrings(message, func(item string) string {
		hidden := s.redactor.Hide(item)
		changed = changed || hidden != item
		return hidden
	})
	if !changed {
		return texts, err
	}
	return Row{py.Dumps(clean)}, nil
}
