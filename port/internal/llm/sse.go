package llm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// event is the data of one server-sent event.
type event struct {
	raw   string
	value any  // raw, read as JSON
	done  bool // it is the [DONE] that ends a stream
}

// readEvents yields the events of a body, and ends after [DONE] or an error. A last event that was cut short is
// dropped.
func readEvents(body io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		events := eventReader{in: bufio.NewReader(body)}
		for {
			data, ended, err := events.next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(event{}, err)
				}
				return
			}
			switch py.Strip(data) {
			case "":
				continue
			case "[DONE]":
				yield(event{done: true}, nil)
				return
			}
			value, err := text.LoadJSON(data)
			if err != nil && ended {
				message := "the stream holds an event that is not JSON: " + err.Error()
				yield(event{}, &ChatError{Message: message, Transient: true})
			}
			if err != nil || !yield(event{raw: data, value: value}, nil) {
				return
			}
		}
	}
}

// eventReader undoes the framing of server-sent events.
type eventReader struct {
	in      *bufio.Reader
	started bool
	afterCR bool
}

// next gives an event's data and whether a blank line ended it, or io.EOF. A body that starts with "{" is
// no stream but one whole reply, and is given as a single unended event.
func (r *eventReader) next() (data string, ended bool, err error) {
	var lines []string
	whole := false
	for {
		line, err := r.line()
		if errors.Is(err, io.EOF) && lines != nil {
			return strings.Join(lines, "\n"), false, nil
		} else if err != nil {
			return "", false, err
		}
		whole = whole || !r.started && strings.HasPrefix(line, "{")
		r.started = true
		if whole {
			lines = append(lines, line)
		} else if value, ok := strings.CutPrefix(line, "data:"); ok {
			lines = append(lines, strings.TrimPrefix(value, " "))
		} else if line == "" && lines != nil {
			return strings.Join(lines, "\n"), true, nil
		}
	}
}

// line gives a line ended by CR, LF, CRLF or the end of the body. It never waits to see what follows a CR.
func (r *eventReader) line() (string, error) {
	var line []byte
	for {
		c, err := r.in.ReadByte()
		if err != nil && (line == nil || !errors.Is(err, io.EOF)) {
			return "", err
		}
		skip := r.afterCR && c == '\n'
		r.afterCR = c == '\r'
		switch {
		case skip:
		case err != nil, c == '\r', c == '\n':
			return py.DecodeReplace(bytes.TrimPrefix(line, []byte("\ufeff"))), nil
		default:
			line = append(append(line, c), r.buffered()...)
		}
	}
}

// buffered takes what has arrived of the current line, without its end.
func (r *eventReader) buffered() []byte {
	arrived, _ := r.in.Peek(r.in.Buffered()) // Neither call can fail within the buffer.
	if end := bytes.IndexAny(arrived, "\r\n"); end >= 0 {
		arrived = arrived[:end]
	}
	_, _ = r.in.Discard(len(arrived))
	return arrived
}
