package vault

// SetMuseSession keeps Muse's own id for a named session of a workspace.
func (s *Store) SetMuseSession(workspace, name, session string) error {
	return s.change("set_muse_session", fields{&workspace, &name, &session}, func(tx *transaction) error {
		_, err := tx.run("REPLACE INTO muse_sessions VALUES (?, ?, ?)", workspace, name, session)
		return err
	})
}

// MuseSession gives the id, or nothing. The key is redacted, as it was when it was stored.
func (s *Store) MuseSession(workspace, name string) (string, error) {
	rows, err := s.Query("SELECT id FROM muse_sessions WHERE workspace = ? AND name = ?", s.Redact(workspace), s.Redact(name))
	if len(rows) == 0 {
		return "", err
	}
	return rows[0].Str(0), err
}
