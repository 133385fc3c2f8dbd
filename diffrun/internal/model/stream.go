package model

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// This is the time in every response, in seconds since 1970 and as text.
const (
	created     = 1704067200
	createdText = "2024-01-01T00:00:00Z"
)

// jsonText is JSON text, written without spaces as the vendors' servers write it.
type jsonText string

// object takes keys and values in turn. A value is a string, an int, a bool, a jsonText, a []jsonText or nil.
func object(pairs ...any) jsonText {
	var out strings.Builder
	out.WriteByte('{')
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(`"` + pairs[i].(string) + `":`)
		switch v := pairs[i+1].(type) {
		case nil:
			out.WriteString("null")
		case string:
			out.Write(wire.Encode(joinSurrogates(v)))
		case []jsonText:
			out.WriteString(string(array(v...)))
		default:
			fmt.Fprint(&out, v)
		}
	}
	out.WriteByte('}')
	return jsonText(out.String())
}

func array(items ...jsonText) jsonText {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return jsonText("[" + strings.Join(texts, ",") + "]")
}

// joinSurrogates makes one character of each pair, as any reader of JSON would. Package wire would tag the string.
func joinSurrogates(s string) string {
	if !strings.Contains(s, "\xed") {
		return s
	}
	var out []rune
	for _, r := range wire.Runes(s) {
		last := len(out) - 1
		if last >= 0 && utf16.DecodeRune(out[last], r) != unicode.ReplacementChar {
			out[last] = utf16.DecodeRune(out[last], r)
		} else {
			out = append(out, r)
		}
	}
	return wire.String(out)
}

// pieces cuts a text after every size code points, or not at all if size is 0. An empty text has no piece.
func pieces(text string, size int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := 0
			for n := 0; n < size && end < len(text); n++ {
				_, width := wire.DecodeRune(text[end:])
				end += width
			}
			if size == 0 {
				end = len(text)
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

// stream writes server-sent events, or lines of JSON. A client that has left is no error here.
type stream struct {
	w        io.Writer
	reply    *cases.Reply // Its quirks say how events are framed.
	sequence int
}

// send writes an event, which may have no name.
func (s *stream) send(name string, payload jsonText) {
	space, end := " ", "\n"
	if s.reply.Has(cases.NoSpace) {
		space = ""
	}
	if s.reply.Has(cases.CRLF) {
		end = "\r\n"
	}
	if s.reply.Has(cases.Comments) {
		fmt.Fprint(s.w, ": still here"+end+end)
	}
	if name != "" {
		fmt.Fprint(s.w, "event:"+space+name+end)
	}
	text := string(payload)
	if s.reply.Has(cases.TwoLines) && text[0] == '{' {
		fmt.Fprint(s.w, "data:"+space+"{"+end)
		text = text[1:]
	}
	fmt.Fprint(s.w, "data:"+space+text+end+end)
}

func (s *stream) data(payload jsonText) { s.send("", payload) }

func (s *stream) line(payload jsonText) { fmt.Fprintf(s.w, "%s\n", payload) }

// event writes a named event, whose data repeats the name as its type.
func (s *stream) event(name string, pairs ...any) {
	s.send(name, object(append([]any{"type", name}, pairs...)...))
}

// numbered is event with the sequence number of the Responses API.
func (s *stream) numbered(name string, pairs ...any) {
	s.event(name, append([]any{"sequence_number", s.sequence}, pairs...)...)
	s.sequence++
}
