package vault

// AddVerdict records a round of the goal verifier.
func (s *Store) AddVerdict(session int, goal string, met bool, failures []any) (int, error) {
	flag := 0
	if met {
		flag = 1
	}
	return s.appendRow("add_verdict", "verdicts", session, goal, flag, failures)
}
