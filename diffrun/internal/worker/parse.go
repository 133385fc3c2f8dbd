package worker

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"taidiff/cases/wire"
)

// Memo lets two workers of one goroutine share the work of parsing, as they mostly spell a result alike. It holds the
// last text that was found to be a value, so nothing malformed can come from it.
type Memo struct {
	text []byte
	body wire.Object
}

// okBody returns the Body of a reply whose "ok" is text, or nil if text is no value. The Memo may be nil.
func (m *Memo) okBody(text []byte) wire.Object {
	if m != nil && bytes.Equal(text, m.text) {
		return m.body
	}
	v, err := wire.Parse(text)
	if err != nil {
		return nil
	}
	body := wire.Object{{Key: "ok", Value: v}}
	if m != nil {
		m.text = append(m.text[:0], text...)
		m.body = body
	}
	return body
}

// Body parses the Body of a reply, as a recording holds it.
func (m *Memo) Body(text []byte) (wire.Object, error) {
	result, opens := bytes.CutPrefix(text, []byte(`{"ok":`))
	result, closes := bytes.CutSuffix(result, []byte("}"))
	if opens && closes {
		if body := m.okBody(result); body != nil {
			return body, nil
		}
	}
	v, err := wire.Parse(text)
	body, _ := v.(wire.Object)
	return body, err
}

// ParseReply reads a line, with its line end, as the reply to the call with the given id.
func ParseReply(line []byte, id int, memo *Memo) (Reply, error) {
	if body := parsePlainReply(line, id, memo); body != nil {
		return Reply{Body: body}, nil
	}
	v, err := wire.Parse(line)
	if err != nil {
		return Reply{}, err
	}
	members, _ := v.(wire.Object)
	if got, _ := members.Get("id").(wire.Int); got != wire.IntOf(id) {
		return Reply{}, errors.New("it lacks the id of the call")
	}
	reply, err := parseOutcome(members)
	if err != nil {
		return Reply{}, err
	}
	for _, key := range []string{"yielded", "args", "kwargs"} {
		if changed := members.Get(key); changed != nil {
			reply.Body = append(reply.Body, wire.Member{Key: key, Value: changed})
		}
	}
	return reply, nil
}

// parsePlainReply is the fast path for the usual line, which has the id, then "ok", and nothing else.
// It returns the Body of such a line, and nil for any other.
func parsePlainReply(line []byte, id int, memo *Memo) wire.Object {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(id), 10)
	for _, token := range [][]byte{[]byte(`{"id":`), digits, []byte(","), []byte(`"ok":`)} {
		rest, found := bytes.CutPrefix(bytes.TrimLeft(line, " "), token)
		if !found {
			return nil
		}
		line = rest
	}
	if text, found := bytes.CutSuffix(line, []byte("}\n")); found {
		return memo.okBody(bytes.TrimLeft(text, " "))
	}
	return nil
}

// parseOutcome reads the one of "ok", "error" and "unbound" that a reply must have.
func parseOutcome(members wire.Object) (Reply, error) {
	var reply Reply
	outcomes := 0
	if result, found := members.Lookup("ok"); found {
		outcomes++
		reply.Body = wire.Object{{Key: "ok", Value: result}}
	}
	if v := members.Get("error"); v != nil {
		outcomes++
		failure, err := parseError(v)
		if err != nil {
			return Reply{}, err
		}
		reply.Body = wire.Object{{Key: "error", Value: failure}}
	}
	if members.Get("unbound") == true {
		outcomes++
		reply.Unbound = true
		reply.Why, _ = members.Get("why").(string)
	}
	if outcomes != 1 {
		return Reply{}, fmt.Errorf(`it has %d of "ok", "error" and "unbound", want one`, outcomes)
	}
	return reply, nil
}

// parseError returns an error's type and message, in that order. A missing message is empty.
func parseError(v wire.Value) (wire.Object, error) {
	members, _ := v.(wire.Object)
	kind, _ := members.Get("type").(string)
	message, isText := members.Get("message").(string)
	if kind == "" || !isText && members.Get("message") != nil {
		return nil, errors.New(`"error" needs the strings "type" and "message"`)
	}
	return wire.Object{{Key: "type", Value: kind}, {Key: "message", Value: message}}, nil
}
