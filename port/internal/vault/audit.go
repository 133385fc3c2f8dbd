package vault

func init() {
	Define("audit",
		"CREATE TABLE IF NOT EXISTS audit (agent TEXT, seq INTEGER, at REAL,"+
			" call_id TEXT, tool TEXT, arguments TEXT, outcome TEXT, result TEXT, PRIMARY KEY (agent, seq))",
	)
}

// AddAudit records a tool call.
func (s *Store) AddAudit(callID, tool, arguments, outcome, result string) (int, error) {
	return s.Append("add_audit", "audit", callID, tool, arguments, outcome, result)
}
