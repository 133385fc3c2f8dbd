package host

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"
)

// PortNotWired is the failure to use a port that the host leaves out.
type PortNotWired struct{ Name string }

func (e PortNotWired) Error() string { return "port not wired: " + e.Name }

// Ports holds the services that tool families share, each opened on first use. The zero value is ready.
type Ports struct {
	Unwired []string

	slots   sync.Map // name to *slot
	mu      sync.Mutex
	closers []io.Closer
}

// slot has its own lock, so that wiring one port may use another.
type slot struct {
	sync.Mutex
	service any
}

// Close closes the open ports that are io.Closers, the latest first.
func (p *Ports) Close() error {
	p.mu.Lock()
	closers := p.closers
	p.closers = nil
	p.mu.Unlock()
	var err error
	for _, closer := range slices.Backward(closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Port is declared by a family in its own file: a name, and how to open the real thing.
type Port[T any] struct {
	Name string
	Wire func(*Host) (T, error)
}

// Of gives the host's one service of this name. A failure to wire it is not remembered.
func (p Port[T]) Of(h *Host) (service T, err error) {
	if slices.Contains(h.Ports.Unwired, p.Name) {
		return service, PortNotWired{p.Name}
	}
	found, _ := h.Ports.slots.LoadOrStore(p.Name, &slot{})
	slot := found.(*slot)
	slot.Lock()
	defer slot.Unlock()
	if slot.service == nil {
		if service, err = p.Wire(cmp.Or(h.Origin, h)); err != nil {
			return service, err
		}
		slot.service = service
		if closer, ok := slot.service.(io.Closer); ok {
			h.Ports.mu.Lock()
			defer h.Ports.mu.Unlock()
			h.Ports.closers = append(h.Ports.closers, closer)
		}
	}
	return slot.service.(T), nil
}
