package vault

import "taidiff/port/py"

// AddSession starts a session and gives its key. The path is kept as it is, even if it holds a secret: resuming
// finds the session by it.
func (s *Store) AddSession(workspace string) (seq int, err error) {
	err = s.change("add_session", fields{workspace}, func(tx *transaction) (err error) {
		seq, err = tx.append("sessions", workspace)
		return err
	})
	return seq, err
}

// AddMessage records a message of a session.
func (s *Store) AddMessage(session int, message *py.Dict) (int, error) {
	return s.appendRow("add_message", "messages", session, message)
}

// AddStep records one reply of the model and gives its number.
func (s *Store) AddStep(session, promptTokens, completionTokens int) (int, error) {
	return s.appendRow("add_step", "steps", session, promptTokens, completionTokens)
}
