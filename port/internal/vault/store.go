// Package vault is the SQLite vault. schema.go lists its tables, and each other file has the calls of one subject.
package vault

import (
	"database/sql"
	"net/url"
	"os"
	"sync"

	_ "modernc.org/sqlite" // the driver

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py/posixpath"
)

const options = "?_pragma=busy_timeout(5000)&_txlock=immediate"

// Store is one agent's connection to the vault.
type Store struct {
	Host    *host.Host
	AgentID string
	Path    string

	db       *sql.DB
	prepared sync.Map // a *sql.Stmt for each text that Query has run

	redactorMu  sync.Mutex
	redactor    text.Redactor
	secretCount int // the number of secrets that redactor knows
}

// Open makes the vault if there is none, private to the user.
func Open(h *host.Host, agentID string) (*Store, error) {
	home, err := h.Home()
	if err != nil {
		return nil, err
	}
	s := &Store{Host: h, AgentID: agentID, Path: posixpath.Join(home, "vault.db")}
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

// creating keeps one agent from closing the new file while another has a lock on it.
var creating sync.Mutex

// createPrivate leaves an existing vault unopened: closing any descriptor of it would drop this process's
// SQLite locks.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if info, err := os.Stat(path); err == nil {
		if info.Mode().IsRegular() && info.Mode()&0o077 != 0 {
			return ospath.Error(os.Chmod(path, 0o600), path)
		}
		return nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600) // O_EXCL would refuse a link that leads nowhere yet.
	if err != nil {
		return ospath.Error(err, path)
	}
	return file.Close()
}

// Close ends the connection.
func (s *Store) Close() error { return s.db.Close() }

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

// Redact gives text without its secrets, and without the lines that were typed for commands.
func (s *Store) Redact(item string) string { return s.redactFunc()(item) }

// RedactJSON gives a copy of a JSON value in which each string has passed Redact.
func (s *Store) RedactJSON(value any) any { return text.MapStrings(value, s.redactFunc()) }

// redactFunc reads the secrets once, for any number of strings.
func (s *Store) redactFunc() func(string) string {
	redactor := s.Redactor()
	return func(item string) string { return s.hideTyped(redactor.Hide(item)) }
}
