package vault

import (
	"context"
	"sync"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
)

// RedactingHost gives a copy of the store's host that shows the user no secret.
func (s *Store) RedactingHost() *host.Host {
	h := *s.Host
	h.UI, h.Approval.UI = s.redactingUI(h.UI), s.redactingUI(h.Approval.UI)
	return &h
}

// RedactingUI redacts all that it passes on.
type RedactingUI struct {
	ui    host.UI
	store *Store

	mu     sync.Mutex
	stream text.RedactingStream
}

func (s *Store) redactingUI(ui host.UI) *RedactingUI {
	return &RedactingUI{
		ui:     ui,
		store:  s,
		stream: text.RedactingStream{Redactor: s.Redactor, Sink: func(piece string) { ui.Stream(piece) }},
	}
}

// Note implements host.UI.
func (r *RedactingUI) Note(note string) {
	r.Flush()
	r.ui.Note(r.store.Redact(note))
}

// Stream implements host.UI.
func (r *RedactingUI) Stream(piece string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream.Write(piece)
}

// Flush shows streamed text that was held back because it could have begun a value.
func (r *RedactingUI) Flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream.Flush()
}

// Ask implements host.UI.
func (r *RedactingUI) Ask(ctx context.Context, question string) (string, bool) {
	r.Flush()
	return r.ui.Ask(ctx, r.store.Redact(question))
}

// AskUnseen serves host.AskUnseen.
func (r *RedactingUI) AskUnseen(ctx context.Context, question string) (string, bool) {
	return host.AskUnseen(ctx, r.ui, r.store.Redact(question))
}
