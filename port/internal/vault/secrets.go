package vault

import (
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	keyVariable      = "OPENAI_API_KEY"
	minWordyKeyChars = 16 // for a key with no digit
)

// Redactor hides every value that any process has stored in this vault. If the vault cannot be read just now,
// the values last seen serve.
func (s *Store) Redactor() text.Redactor {
	s.redactorMu.Lock()
	defer s.redactorMu.Unlock()
	if secrets, err := s.KnownSecrets(); err == nil && len(secrets) != s.secretCount {
		s.redactor, s.secretCount = text.NewRedactor(secrets...), len(secrets)
	}
	return s.redactor
}

// KnownSecrets gives all that is hidden, oldest first, after the agent's own key.
func (s *Store) KnownSecrets() ([]text.Secret, error) {
	stored, err := s.secrets("SELECT name, value FROM secrets ORDER BY rowid")
	return append(s.ownKey(), stored...), err
}

// ownKey leaves out a word such as "ollama", which local servers take as a key. To hide it would only garble text.
func (s *Store) ownKey() []text.Secret {
	key, shortest := py.Strip(text.WellFormed(py.FSDecode(s.Host.Env[keyVariable]))), minWordyKeyChars
	if strings.ContainsAny(key, "0123456789") {
		shortest = text.MinSecretChars
	}
	if py.Len(key) < shortest {
		return nil
	}
	return []text.Secret{{Name: keyVariable, Value: key}}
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
	redactor := text.NewRedactor(secret)
	// The long tables are read first, so that other processes are not kept waiting.
	scans := make([]scan, len(textTables))
	for i, table := range textTables {
		scans[i] = scan{table: table, redactor: redactor}
		if table.kind == logRows {
			if err := scans[i].advance(s.Query); err != nil {
				return err
			}
		}
	}
	return s.change("hide_secret", fields{secret.Name}, func(tx *transaction) error {
		if _, err := tx.append("secrets", secret.Name, secret.Value, 0); err != nil {
			return err
		}
		for _, scan := range scans {
			if err := scan.advance(tx.run); err != nil {
				return err
			}
			if err := scan.rewrite(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// SavedHolding counts the memories, records, links, bots and schedules that hiding a value would rewrite.
func (s *Store) SavedHolding(secret text.Secret) (count int, err error) {
	redactor := text.NewRedactor(secret)
	for _, table := range textTables {
		if table.kind == savedRows {
			scan := scan{table: table, redactor: redactor}
			if err := scan.advance(s.Query); err != nil {
				return 0, err
			}
			count += len(scan.found)
		}
	}
	return count, nil
}

// SetSecret makes a value the one that its name stands for.
func (s *Store) SetSecret(secret text.Secret) error {
	if err := s.HideSecret(secret); err != nil {
		return err
	}
	return s.change("set_secret", fields{secret.Name}, func(tx *transaction) error {
		_, err := tx.run("UPDATE secrets SET live = (value = ?) WHERE name = ?", secret.Value, secret.Name)
		return err
	})
}

// RetireSecret ends the use of a name.
func (s *Store) RetireSecret(name string) error {
	return s.change("retire_secret", fields{name}, func(tx *transaction) error {
		_, err := tx.run("UPDATE secrets SET live = 0 WHERE name = ?", name)
		return err
	})
}
