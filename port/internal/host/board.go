package host

import (
	"fmt"
	"sync"

	"taidiff/port/internal/text"
)

const (
	laneHeadLines = 200
	laneTailLines = 20
)

// LaneBoard is where the user watches commands and changes. Each agent has a lane. The functions get text
// that cannot drive a terminal, and may be called from any goroutine.
type LaneBoard struct {
	ShowOutput, ShowDiff func(text string)
}

// Lane opens a lane for one command. The user's own agent has no label.
func (b *LaneBoard) Lane(label string, redact func(string) string) *Lane {
	prefix := "  | "
	if label != "" {
		prefix = "  " + label + " | "
	}
	return &Lane{show: func(line string) {
		// Taking a colour out of the middle of a value makes the value whole, so this redacts again.
		b.ShowOutput(text.Printable(prefix + redact(text.SettleLine(line))))
	}}
}

// Diff shows a change, if there is one.
func (b *LaneBoard) Diff(diff string) {
	if diff != "" {
		b.ShowDiff(text.Printable(diff))
	}
}

// Lane shows the first lines at once, and the last ones at the end.
type Lane struct {
	show func(line string)

	mu    sync.Mutex
	count int
	tail  []string
}

// Add takes a line from either of the command's streams.
func (l *Lane) Add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	if l.count <= laneHeadLines {
		l.show(line)
		return
	}
	l.tail = append(l.tail, line)
	if len(l.tail) > laneTailLines {
		l.tail = l.tail[1:]
	}
}

// Close follows the last Add.
func (l *Lane) Close() {
	if skipped := l.count - laneHeadLines - laneTailLines; skipped > 0 {
		l.show(fmt.Sprintf("[%d not shown]", skipped))
	}
	for _, line := range l.tail {
		l.show(line)
	}
}
