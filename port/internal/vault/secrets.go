package vault

import (
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// scrubbed lists the columns of free text, beside those of messages. The others hold names, ids and paths that
// find a row.
var scrubbed = map[string][]string{
	"audit":         {"arguments", "result"},
	"notes":         {"key", "title", "body", "tags"},
	"edges":         {"subject", "relation", "object"},
	"bots":          {"instructions", "model"},
	"schedules":     {"prompt"},
	"schedule_runs": {"result"},
	"verdicts":      {"goal", "failures"},
}

// Veil hides every value that any process has stored in this vault. If the vault cannot be read just now,
// the values last seen serve.
func (s *Store) Veil() text.Veil {
	s.veilMu.Lock()
	defer s.veilMu.Unlock()
	if secrets, err := s.KnownSecrets(); err == nil && len(secrets) != s.veiled {
		s.veil, s.veiled = text.NewVeil(secrets...), len(secrets)
	}
	return s.veil
}

// KnownSecrets gives all that is hidden, oldest first.
func (s *Store) KnownSecrets() ([]text.Secret, error) {
	return s.secrets("SELECT name, value FROM secrets ORDER BY rowid")
}

// LiveSecrets gives the secrets that can be used, in order of name.
func (s *Store) LiveSecrets() ([]text.Secret, error) {
	return s.secrets("SELECT DISTINCT name, value FROM secrets WHERE live ORDER BY name")
}

func (s *Store) secrets(statement string) ([]text.Secret, error) {
	rows, err := s.Query(statement)
	secrets := make([]text.Secret, len(rows))
	for i, row := range rows {
		secrets[i] = text.Secret{Name: row.Str(0), Value: row.Str(1)}
	}
	return secrets, err
}

// HideSecret hides a value from now on, and in the rows so far. It is not yet usable.
func (s *Store) HideSecret(secret text.Secret) error {
	known, err := s.Query("SELECT 1 FROM secrets WHERE name = ? AND value = ?", secret.Name, secret.Value)
	if err != nil || len(known) > 0 {
		return err
	}
	return s.Change("hide_secret", []any{secret.Name}, func(tx *Transaction, _ []any) error {
		if _, err := tx.Append("secrets", secret.Name, secret.Value, 0); err != nil {
			return err
		}
		veil := text.NewVeil(secret)
		for table, columns := range scrubbed {
			for _, column := range columns {
				if err := scrubColumn(tx, veil, table, column); err != nil {
					return err
				}
			}
		}
		return scrubMessages(tx, veil)
	})
}

// SetSecret makes a value the one that its name stands for.
func (s *Store) SetSecret(secret text.Secret) error {
	if err := s.HideSecret(secret); err != nil {
		return err
	}
	return s.Change("set_secret", []any{secret.Name}, func(tx *Transaction, _ []any) error {
		_, err := tx.Run("UPDATE secrets SET live = (value = ?) WHERE name = ?", secret.Value, secret.Name)
		return err
	})
}

// RetireSecret ends the use of a name.
func (s *Store) RetireSecret(name string) error {
	return s.Change("retire_secret", []any{name}, func(tx *Transaction, _ []any) error {
		_, err := tx.Run("UPDATE secrets SET live = 0 WHERE name = ?", name)
		return err
	})
}

func scrubMessages(tx *Transaction, veil text.Veil) error {
	rows, err := tx.Run("SELECT rowid, body FROM messages")
	if err != nil {
		return err
	}
	for _, row := range rows {
		message, err := py.Loads(row.Str(1))
		if err != nil {
			return err
		}
		if clean := py.Dumps(text.MapStrings(message, veil.Hide)); clean != py.Dumps(message) {
			if _, err := tx.Run("UPDATE messages SET body = ? WHERE rowid = ?", clean, row.Int(0)); err != nil {
				return err
			}
		}
	}
	return nil
}

func scrubColumn(tx *Transaction, veil text.Veil, table, column string) error {
	rows, err := tx.Run("SELECT rowid, " + column + " FROM " + table)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if hidden := veil.Hide(row.Str(1)); hidden != row.Str(1) {
			if _, err := tx.Run("UPDATE "+table+" SET "+column+" = ? WHERE rowid = ?", hidden, row.Int(0)); err != nil {
				return err
			}
		}
	}
	return nil
}
