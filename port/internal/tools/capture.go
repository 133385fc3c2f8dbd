package tools

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const defaultCaptureBytes = 8 << 20

// capture takes one stream: it decodes it, redacts it, shows it to tap, and keeps its two ends up to the cap.
type capture struct {
	store       *vault.Store
	half, total int
	undecoded   []byte // the start of a character
	veiled      text.VeiledStream
	head, tail  []byte // tail may grow to twice its share before it is trimmed
}

func newCapture(call *agent.Call, tap func(piece string), typed string) (*capture, error) {
	limit, err := call.Host.Setting("TAI_CAPTURE_BYTES", defaultCaptureBytes)
	c := &capture{store: call.Agent.Store, half: limit / 2}
	c.veiled = text.VeiledStream{Veil: c.store.Veil, Sink: func(piece string) {
		tap(piece)
		c.keep(piece)
	}}
	if typed != "" && err == nil {
		known, err := c.store.KnownSecrets()
		veil := text.NewVeil(append(known, text.Secret{Name: text.TypedName, Value: typed})...)
		c.veiled.Veil = func() text.Veil { return veil }
		return c, err
	}
	return c, err
}

func (c *capture) Write(piece []byte) (int, error) {
	data := append(c.undecoded, piece...)
	end := len(data)
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	c.veiled.Write(py.DecodeReplace(data[:end]))
	c.undecoded = append(data[:0], data[end:]...)
	return len(piece), nil
}

func (c *capture) keep(piece string) {
	room := min(c.half-len(c.head), len(piece))
	c.total += len(piece)
	c.head = append(c.head, piece[:room]...)
	if c.tail = append(c.tail, piece[room:]...); len(c.tail) > 2*c.half {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.half:]...)
	}
}

// finish gives the text for the record, and the number of bytes that the cap dropped.
func (c *capture) finish() (kept string, dropped int) {
	c.veiled.Write(py.DecodeReplace(c.undecoded))
	c.veiled.Flush()
	if c.total <= 2*c.half {
		return c.store.RedactText(string(c.head) + string(c.tail)), 0
	}
	head, tail := strings.ToValidUTF8(string(c.head), ""), strings.ToValidUTF8(string(c.tail[len(c.tail)-c.half:]), "")
	dropped = c.total - len(head) - len(tail)
	return c.store.RedactText(text.EndLine(head) + "[" + strconv.Itoa(dropped) + " bytes are dropped here]\n" + tail), dropped
}
