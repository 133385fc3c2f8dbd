package tools

import (
	"strconv"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
)

const defaultCaptureBytes = 8 << 20

// capture takes one stream: it decodes it, redacts it, shows it to tap, and keeps its two ends up to the cap.
type capture struct {
	*text.RedactingWriter
	store       *vault.Store
	half, total int
	head, tail  []byte
}

func newCapture(call *agent.Call, tap func(piece string), typed string) (*capture, error) {
	limit, err := call.Host.Setting("TAI_CAPTURE_BYTES", defaultCaptureBytes)
	c := &capture{store: call.Agent.Store, half: limit / 2}
	redactor := c.store.Redactor
	if typed != "" && err == nil {
		var known []text.Secret
		known, err = c.store.KnownSecrets()
		withTyped := text.NewRedactor(append(known, text.Secret{Name: text.TypedName, Value: typed})...)
		redactor = func() text.Redactor { return withTyped }
	}
	c.RedactingWriter = text.NewRedactingWriter(redactor, func(piece string) {
		tap(piece)
		c.keep(piece)
	})
	return c, err
}

func (c *capture) keep(piece string) {
	room := min(c.half-len(c.head), len(piece))
	c.total += len(piece)
	c.head = append(c.head, piece[:room]...)
	c.tail = append(c.tail, piece[room:]...)
	c.tail = c.tail[max(len(c.tail)-c.half, 0):]
}

// finish gives the text for the record, and the number of bytes that the cap dropped.
func (c *capture) finish() (kept string, dropped int) {
	c.Finish()
	if c.total <= 2*c.half {
		return c.store.Redact(string(c.head) + string(c.tail)), 0
	}
	head, tail := strings.ToValidUTF8(string(c.head), ""), strings.ToValidUTF8(string(c.tail), "")
	dropped = c.total - len(head) - len(tail)
	return c.store.Redact(text.EndLine(head) + "[" + strconv.Itoa(dropped) + " bytes are dropped here]\n" + tail), dropped
}
