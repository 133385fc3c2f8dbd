package vault

// AddAudit records a tool call.
func (s *Store) AddAudit(callID, tool, arguments, outcome, result string) (int, error) {
	return s.appendRow("add_audit", "audit", callID, tool, arguments, outcome, result)
}
