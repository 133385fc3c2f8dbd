package vault

import (
	"fmt"

	"taidiff/port/py"
)

const schemaVersion = 1

// schema runs whenever a vault is opened, so each statement says IF NOT EXISTS.
var schema = []string{
	"CREATE TABLE IF NOT EXISTS audit (agent TEXT, seq INTEGER, at REAL," +
		" call_id TEXT, tool TEXT, arguments TEXT, outcome TEXT, result TEXT, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS bots (name TEXT PRIMARY KEY, instructions TEXT, model TEXT)",
	"CREATE TABLE IF NOT EXISTS counters (agent TEXT, name TEXT, last INTEGER, PRIMARY KEY (agent, name))",
	"CREATE TABLE IF NOT EXISTS edges (agent TEXT, seq INTEGER, at REAL," +
		" subject TEXT, relation TEXT, object TEXT, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS sessions (agent TEXT, seq INTEGER, at REAL," +
		" workspace TEXT, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS messages (agent TEXT, seq INTEGER, at REAL," +
		" session INTEGER, body TEXT, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS steps (agent TEXT, seq INTEGER, at REAL," +
		" session INTEGER, prompt_tokens INTEGER, completion_tokens INTEGER, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS models (server TEXT, name TEXT, PRIMARY KEY (server, name))",
	"CREATE TABLE IF NOT EXISTS muse_sessions (workspace TEXT, name TEXT, id TEXT, PRIMARY KEY (workspace, name))",
	// kind and key name one row, but by no constraint: redacting a secret may make two keys equal.
	"CREATE TABLE IF NOT EXISTS notes (agent TEXT, seq INTEGER, at REAL," +
		" kind TEXT, key TEXT, title TEXT, body TEXT, tags TEXT, PRIMARY KEY (agent, seq))",
	"CREATE INDEX IF NOT EXISTS notes_by_key ON notes (kind, key)",
	"CREATE TABLE IF NOT EXISTS schedules (name TEXT PRIMARY KEY, timing TEXT, prompt TEXT, workspace TEXT," +
		" approved INTEGER, due INTEGER, runner TEXT, attempts INTEGER)",
	"CREATE TABLE IF NOT EXISTS schedule_runs (agent TEXT, seq INTEGER, at REAL," +
		" name TEXT, due INTEGER, runner TEXT, outcome TEXT, result TEXT, PRIMARY KEY (agent, seq))",
	// A row is never removed, so that a value stays hidden after it is replaced or deleted.
	"CREATE TABLE IF NOT EXISTS secrets (agent TEXT, seq INTEGER, at REAL," +
		" name TEXT, value TEXT, live INTEGER, PRIMARY KEY (agent, seq))",
	"CREATE TABLE IF NOT EXISTS starts (agent TEXT, seq INTEGER, at REAL," +
		" step INTEGER, call_id TEXT, audited INTEGER, PRIMARY KEY (agent, seq))",
	"CREATE INDEX IF NOT EXISTS starts_by_step ON starts (agent, step)",
	"CREATE TABLE IF NOT EXISTS verdicts (agent TEXT, seq INTEGER, at REAL," +
		" session INTEGER, goal TEXT, met INTEGER, failures TEXT, PRIMARY KEY (agent, seq))",
}

func (s *Store) createSchema(tx *transaction) error {
	rows, err := tx.run("PRAGMA user_version")
	if err != nil {
		return err
	}
	version := rows[0].Int(0)
	if version > schemaVersion {
		return fmt.Errorf("vault %s: its schema version is %d, and this tai knows only %d; "+
			"upgrade tai, or set TAI_HOME to another folder", py.FSDecode(s.Path), version, schemaVersion)
	}
	if err := tx.runAll(schema); err != nil {
		return err
	}
	if version != schemaVersion {
		_, err = tx.run(fmt.Sprint("PRAGMA user_version = ", schemaVersion))
	}
	return err
}
