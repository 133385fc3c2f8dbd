package vault

import (
	"context"
	"sync"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
)

// VeiledHost gives a copy of the store's host that shows the user no secret.
func (s *Store) VeiledHost() *host.Host {
	h := *s.Host
	h.UI, h.Approval.UI = s.veiledUI(h.UI), s.veiledUI(h.Approval.UI)
	return &h
}

// VeiledUI redacts all that it passes on.
type VeiledUI struct {
	ui    host.UI
	store *Store

	mu     sync.Mutex
	stream text.VeiledStream
}

func (s *Store) veiledUI(ui host.UI) *VeiledUI {
	return &VeiledUI{ui: ui, store: s, stream: text.VeiledStream{Veil: s.Veil, Sink: func(piece string) { ui.Stream(piece) }}}
}

// Note implements host.UI.
func (v *VeiledUI) Note(note string) {
	v.Flush()
	v.ui.Note(v.store.Redact(note))
}

// Stream implements host.UI.
func (v *VeiledUI) Stream(piece string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stream.Write(piece)
}

// Flush shows streamed text that was held back because it could have begun a value.
func (v *VeiledUI) Flush() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stream.Flush()
}

// Ask implements host.UI.
func (v *VeiledUI) Ask(ctx context.Context, question string) (string, bool) {
	v.Flush()
	return v.ui.Ask(ctx, v.store.Redact(question))
}

// AskUnseen serves host.AskUnseen.
func (v *VeiledUI) AskUnseen(ctx context.Context, question string) (string, bool) {
	return host.AskUnseen(ctx, v.ui, v.store.Redact(question))
}
