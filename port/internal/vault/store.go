// Package vault is the SQLite vault. schema.go lists its tables, and each other file has the calls of one subject.
package vault

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"sync"

	_ "modernc.org/sqlite" // the driver

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
)

const options = "?_pragma=busy_timeout(5000)&_txlock=immediate"

// Store is one agent's connection to the vault.
type Store struct {
	Host    *host.Host
	AgentID string
	Path    string

	db       *sql.DB
	prepared sync.Map // a *sql.Stmt for each text that Query has run

	veilMu sync.Mutex
	veil   text.Veil
	veiled int // the number of secrets that veil knows
}

// Open makes the vault if there is none, private to the user.
func Open(h *host.Host, agentID string) (*Store, error) {
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	s := &Store{Host: h, AgentID: agentID, Path: ospath.Join(home, "vault.db")}
	if err := ospath.MakeDirs(home, 0o700); err != nil {
		return nil, s.failure(err)
	}
	if err := createPrivate(s.Path); err != nil {
		return nil, s.failure(err)
	}
	if s.db, err = sql.Open("sqlite", "file:"+url.PathEscape(s.Path)+options); err != nil {
		return nil, s.failure(err)
	}
	s.db.SetMaxOpenConns(1)
	if err := s.transact(s.createSchema); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// createPrivate leaves an existing vault unopened: closing any descriptor of it would drop this process's
// SQLite locks.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if errors.Is(err, fs.ErrExist) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o077 != 0 {
			return ospath.Error(os.Chmod(path, 0o600), path)
		}
		return nil
	} else if err != nil {
		return ospath.Error(err, path)
	}
	return file.Close()
}

// Close ends the connection.
func (s *Store) Close() error { return s.db.Close() }

// Change makes every change: it redacts args, gives them to apply in a transaction, and tells the observer.
// An error from apply undoes the change. apply holds the only connection, so it must not use s.
func (s *Store) Change(name string, args []any, apply func(tx *Transaction, args []any) error) error {
	args = s.Redact(args).([]any)
	err := s.transact(func(tx *Transaction) error { return apply(tx, args) })
	if err == nil && s.Host.Observer != nil {
		s.Host.Observer(s.AgentID, name, args)
	}
	return err
}

// Append makes a change that is one Transaction.Append.
func (s *Store) Append(name, table string, values ...any) (seq int, err error) {
	err = s.Change(name, values, func(tx *Transaction, args []any) (err error) {
		seq, err = tx.Append(table, args...)
		return err
	})
	return seq, err
}

// Query gives the rows of a statement that changes nothing.
func (s *Store) Query(statement string, params ...any) ([]Row, error) {
	stmt, ok := s.prepared.Load(statement)
	if !ok {
		var err error
		if stmt, err = s.db.Prepare(statement); err != nil { // Close ends it.
			return nil, s.failure(err)
		}
		s.prepared.Store(statement, stmt)
	}
	rows, err := collect(stmt.(*sql.Stmt).Query(columns(params)...))
	return rows, s.failure(err)
}

// Redact gives a copy of a JSON value in which each string has lost its secrets and the lines typed for commands.
func (s *Store) Redact(value any) any {
	veil := s.Veil()
	return text.MapStrings(value, func(item string) string { return s.hideTyped(veil.Hide(item)) })
}

// RedactText is Redact for one string.
func (s *Store) RedactText(item string) string { return s.Redact(item).(string) }

func (s *Store) transact(apply func(*Transaction) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return s.failure(err)
	}
	if err := apply(&Transaction{AgentID: s.AgentID, Now: s.Host.Clock.Now(), store: s, tx: tx}); err != nil {
		_ = tx.Rollback() // err is the cause, and SQLite may have rolled back already
		return err
	}
	return s.failure(tx.Commit())
}
