package vault

import (
	"slices"

	"taidiff/port/internal/text"
)

// fields are what a change is about, as the observer sees them. A *string or a *[]string is redacted in place, so
// the change goes on to store the redacted text. Any other value is redacted only for the observer.
type fields []any

// change makes every change: it redacts, runs apply in a transaction, and tells the observer. An error from apply
// undoes the change. apply holds the only connection, so it must not use s.
func (s *Store) change(name string, about fields, apply func(*transaction) error) error {
	redact := s.redactFunc()
	observed := make([]any, len(about))
	for i, field := range about {
		switch field := field.(type) {
		case *string:
			*field = redact(*field)
			observed[i] = *field
		case *[]string:
			*field = slices.Clone(*field)
			for j, item := range *field {
				(*field)[j] = redact(item)
			}
			observed[i] = *field
		default:
			observed[i] = text.MapStrings(field, redact)
		}
	}
	return s.commit(name, observed, apply)
}

// appendRow makes a change that adds one row of redacted values, and gives its seq.
func (s *Store) appendRow(name, table string, values ...any) (seq int, err error) {
	values = s.RedactJSON(values).([]any)
	err = s.commit(name, values, func(tx *transaction) (err error) {
		seq, err = tx.append(table, values...)
		return err
	})
	return seq, err
}

func (s *Store) commit(name string, observed []any, apply func(*transaction) error) error {
	err := s.transact(apply)
	if err == nil && s.Host.Observer != nil {
		s.Host.Observer(s.AgentID, name, observed)
	}
	return err
}

func (s *Store) transact(apply func(*transaction) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return s.failure(err)
	}
	if err := apply(&transaction{now: s.Host.Clock.Now(), store: s, tx: tx}); err != nil {
		_ = tx.Rollback() // err is the cause, and SQLite may have rolled back already.
		return err
	}
	return s.failure(tx.Commit())
}
