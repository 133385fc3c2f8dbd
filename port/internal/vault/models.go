package vault

// SetModels replaces what a server is known to list.
func (s *Store) SetModels(server string, names []string) error {
	return s.change("set_models", fields{&server, &names}, func(tx *transaction) error {
		if _, err := tx.run("DELETE FROM models WHERE server = ?", server); err != nil {
			return err
		}
		for _, name := range names {
			if _, err := tx.run("INSERT OR IGNORE INTO models VALUES (?, ?)", server, name); err != nil {
				return err
			}
		}
		return nil
	})
}

// KnownModels gives what a server listed when it was last asked, sorted.
func (s *Store) KnownModels(server string) ([]string, error) {
	rows, err := s.Query("SELECT name FROM models WHERE server = ? ORDER BY name", server)
	var names []string
	for _, row := range rows {
		names = append(names, row.Str(0))
	}
	return names, err
}
