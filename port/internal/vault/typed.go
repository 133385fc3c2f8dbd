package vault

import (
	"sync"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
)

// Typed gives the lines that the user has typed for commands.
var Typed = host.Port[*TypedLines]{
	Name: "typed",
	Wire: func(*host.Host) (*TypedLines, error) { return &TypedLines{}, nil },
}

// TypedLines hides all that was typed for as long as the process lasts, since a command may have saved it.
type TypedLines struct {
	mu       sync.Mutex
	lines    []text.Secret
	redactor text.Redactor
}

// Add hides a line from now on.
func (t *TypedLines) Add(line text.Secret) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines, line)
	t.redactor = text.NewRedactor(t.lines...)
}

func (s *Store) hideTyped(item string) string {
	typed, err := Typed.Of(s.Host)
	if err != nil {
		return item // Without the port, shell_ask cannot run.
	}
	typed.mu.Lock()
	defer typed.mu.Unlock()
	return typed.redactor.Hide(item)
}
