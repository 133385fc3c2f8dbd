package vault

// SetModels replaces what a server is known to list.
func (s *Store) SetModels(server string, names []string) error {
	return s.Change("set_models", []any{server, names}, func(tx *Transaction, args []any) error {
		if _, err := tx.Run("DELETE FROM models WHERE server = ?", args[0]); err != nil {
			return err
		}
		for _, name := range args[1].([]any) {
			if _, err := tx.Run("INSERT OR IGNORE INTO models VALUES (?, ?)", args[0], name); err != nil {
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
