package vault

import (
	"errors"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Servers reuse call ids, so an audit row belongs to a start only if it lies before the next start of that id.
const outcomeQuery = `
SELECT (SELECT result FROM audit
        WHERE agent = own.agent AND call_id = own.call_id AND seq > own.audited AND NOT EXISTS (
            SELECT 1 FROM starts AS later WHERE later.agent = own.agent AND later.call_id = own.call_id
            AND later.seq > own.seq AND later.audited < audit.seq)
        ORDER BY seq LIMIT 1)
FROM starts AS own WHERE agent = ? AND step = ? AND call_id = ?`

// Outcome is how far a tool call got.
type Outcome struct {
	Started, Finished bool
	Result            string
}

// StartCall records that a call is about to run, with the key of the latest audit row. Only one process can.
func (s *Store) StartCall(step int, callID string) error {
	return s.change("start_call", fields{step, &callID}, func(tx *transaction) error {
		started, err := tx.run("SELECT 1 FROM starts WHERE agent = ? AND step = ? AND call_id = ?", s.AgentID, step, callID)
		if err != nil {
			return err
		}
		if len(started) > 0 {
			return errors.New("another tai has resumed this turn")
		}
		rows, err := tx.run("SELECT coalesce(max(seq), 0) FROM audit WHERE agent = ?", s.AgentID)
		if err == nil {
			_, err = tx.append("starts", step, callID, rows[0].Int(0))
		}
		return err
	})
}

// CallOutcome looks up one call of a step.
func (s *Store) CallOutcome(step int, callID string) (Outcome, error) {
	rows, err := s.Query(outcomeQuery, s.AgentID, step, callID)
	if len(rows) == 0 {
		return Outcome{}, err
	}
	return Outcome{Started: true, Finished: rows[0][0] != nil, Result: rows[0].Str(0)}, err
}

// LatestSession gives 0 if there is none.
func (s *Store) LatestSession(workspace string) (int, error) {
	return s.latestKey("sessions", "workspace", workspace)
}

// LatestStep gives 0 if there is none.
func (s *Store) LatestStep(session int) (int, error) { return s.latestKey("steps", "session", session) }

func (s *Store) latestKey(table, column string, value any) (int, error) {
	rows, err := s.Query("SELECT coalesce(max(seq), 0) FROM "+table+" WHERE agent = ? AND "+column+" = ?", s.AgentID, value)
	if err != nil {
		return 0, err
	}
	return rows[0].Int(0), nil
}

// SessionMessages gives a session's messages as they were saved.
func (s *Store) SessionMessages(session int) ([]*py.Dict, error) {
	rows, err := s.Query("SELECT body FROM messages WHERE agent = ? AND session = ? ORDER BY seq", s.AgentID, session)
	messages := make([]*py.Dict, len(rows))
	for i, row := range rows {
		body, err := text.LoadJSON(row.Str(0))
		if err != nil {
			return nil, err
		}
		messages[i], _ = body.(*py.Dict)
	}
	return messages, err
}
