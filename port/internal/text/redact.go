package text

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"taidiff/port/py"
)

// MinSecretChars is the length below which a value would be found in ordinary text too often.
const MinSecretChars = 6

var jsonEscape = regexp.MustCompile(
	`\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]`)

// MaskStart begins every mask.
const MaskStart = "[secret:"

// ProtocolWords are, with the schemas, the words that a request cannot do without.
const ProtocolWords = "system assistant summary content tool_calls tool_call_id arguments" +
	" reasoning_content reasoning_details reasoning_items encrypted_content"

// Mask gives what stands for a secret's value.
func Mask(name string) string { return MaskStart + name + "]" }

// Secret is a value to hide, with the name for its mask.
type Secret struct{ Name, Value string }

// TypedName names a line that the user typed unseen, which is hidden however short it is.
const TypedName = "(typed)"

// Redactor puts masks for values. The leftmost value wins, then the longest, then the latest name.
// The zero value hides nothing.
type Redactor struct {
	masks map[string]string // by the spelling of a value
}

// NewRedactor knows each value, and each long enough line of one, as it is, as JSON spells it and as repr does, in
// each layout of its white space.
func NewRedactor(secrets ...Secret) Redactor {
	masks := map[string]string{}
	for _, secret := range append(linesOf(secrets), secrets...) {
		core := py.Strip(secret.Value)
		for _, s := range []string{secret.Value, core, strings.Join(py.Fields(core), " "), strings.ReplaceAll(core, "\n", "\r\n")} {
			if s == "" || py.Len(s) < MinSecretChars && secret.Name != TypedName {
				continue
			}
			unicode, _ := py.Encoder{Unicode: true}.Dumps(s) // a string cannot fail
			bothQuotes := py.Repr(s + `"`)
			for _, quoted := range []string{`"` + s + `"`, py.Dumps(s), unicode, py.Repr(s), bothQuotes[:len(bothQuotes)-1]} {
				masks[quoted[1:len(quoted)-1]] = Mask(secret.Name)
			}
		}
	}
	return Redactor{masks}
}

// linesOf gives the lines of the values that have several.
func linesOf(secrets []Secret) (lines []Secret) {
	// To hide a line that is part of a request's frame, or of a mask, would garble that.
	reserved := ProtocolWords + " function"
	for _, secret := range secrets {
		reserved += " " + Mask(secret.Name)
	}
	for _, secret := range secrets {
		if !strings.Contains(py.Strip(secret.Value), "\n") {
			continue
		}
		for line := range strings.Lines(secret.Value) {
			line = py.Strip(line)
			if py.Len(line) >= MinSecretChars && !strings.Contains(reserved, line) {
				lines = append(lines, Secret{secret.Name, line})
			}
		}
	}
	return lines
}

// Hide also finds a value that is spelled with any mix of JSON escapes.
func (r Redactor) Hide(s string) string {
	if len(r.masks) == 0 {
		return s
	}
	s = r.hideEscaped(s)
	return r.replace(s, s, func(i int) int { return i })
}

// MapStrings gives a copy of a JSON value in which each string and key has passed change.
func MapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case []string:
		return mapItems(value, change)
	case []any:
		return mapItems(value, change)
	case *py.Dict:
		changed := py.NewDict()
		for key, item := range value.All() {
			changed.Set(change(key), MapStrings(item, change))
		}
		return changed
	case string:
		return change(value)
	}
	return value
}

func mapItems[T any](items []T, change func(string) string) []any {
	changed := make([]any, len(items))
	for i, item := range items {
		changed[i] = MapStrings(item, change)
	}
	return changed
}

// find yields the offset and spelling of each value in s. Each spelling's search only moves forward.
func (r Redactor) find(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		next := map[string]int{}
		for form := range r.masks {
			next[form] = -1
		}
		for position := 0; ; {
			start, best := len(s), ""
			for form, at := range next {
				if at < position {
					skipped := strings.Index(s[position:], form)
					if skipped < 0 {
						delete(next, form)
						continue
					}
					at = position + skipped
					next[form] = at
				}
				if at < start || at == start && len(form) > len(best) {
					start, best = at, form
				}
			}
			if best == "" || !yield(start, best) {
				return
			}
			position = start + len(best)
		}
	}
}

// replace masks in source the values that plain holds. offsets gives the place in source of a byte of plain.
func (r Redactor) replace(plain, source string, offsets func(int) int) string {
	var out strings.Builder
	position := 0
	for start, form := range r.find(plain) {
		out.WriteString(source[position:offsets(start)])
		out.WriteString(r.masks[form])
		position = offsets(start + len(form))
	}
	return out.String() + source[position:]
}

func (r Redactor) hideEscaped(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	type shift struct{ from, by int } // from this offset of plain on, s is that much further
	var shifts []shift
	var plain strings.Builder
	position := 0
	for _, span := range jsonEscape.FindAllStringIndex(s, -1) {
		char, _ := py.Loads(`"` + s[span[0]:span[1]] + `"`) // the pattern admits only valid escapes
		plain.WriteString(s[position:span[0]])
		plain.WriteString(char.(string))
		position = span[1]
		shifts = append(shifts, shift{plain.Len(), position - plain.Len()})
	}
	by := 0
	return r.replace(plain.String()+s[position:], s, func(i int) int { // i never goes back
		for len(shifts) > 0 && shifts[0].from <= i {
			by, shifts = shifts[0].by, shifts[1:]
		}
		return i + by
	})
}

// settle splits s into a hidden start, and an end that more text could turn into a value.
func (r Redactor) settle(s string) (done, held string) {
	var out strings.Builder
	position, unsure := 0, r.unsureFrom(s, 0)
	for start, form := range r.find(s) {
		if start >= unsure {
			break
		}
		out.WriteString(s[position:start])
		out.WriteString(r.masks[form])
		position = start + len(form)
		if position > unsure {
			unsure = r.unsureFrom(s, position)
		}
	}
	return out.String() + s[position:unsure], s[unsure:]
}

func (r Redactor) unsureFrom(s string, position int) int {
	unsure := len(s)
	for form := range r.masks {
		for start := max(position, len(s)-len(form)+1); start < unsure; start++ {
			if strings.HasPrefix(form, s[start:]) {
				unsure = start
			}
		}
	}
	return unsure
}

// RedactingStream passes text on as soon as it cannot be the start of a value. Redactor is asked anew for each piece.
type RedactingStream struct {
	Redactor func() Redactor
	Sink     func(string)

	held string
}

// Write takes a piece of whole characters.
func (s *RedactingStream) Write(piece string) {
	var done string
	done, s.held = s.Redactor().settle(s.held + piece)
	if done != "" {
		s.Sink(done)
	}
}

// Flush passes on what was held back.
func (s *RedactingStream) Flush() {
	if held := s.held; held != "" {
		s.held = ""
		s.Sink(s.Redactor().Hide(held))
	}
}

// RedactingWriter is a RedactingStream for a program's output, which it decodes as UTF-8.
type RedactingWriter struct {
	stream    RedactingStream
	undecoded []byte // the start of a character
}

// NewRedactingWriter gives a writer that never fails.
func NewRedactingWriter(redactor func() Redactor, sink func(string)) *RedactingWriter {
	return &RedactingWriter{stream: RedactingStream{Redactor: redactor, Sink: sink}}
}

func (w *RedactingWriter) Write(piece []byte) (int, error) {
	data := append(w.undecoded, piece...)
	end := len(data)
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	w.stream.Write(py.DecodeReplace(data[:end]))
	w.undecoded = append(data[:0], data[end:]...)
	return len(piece), nil
}

// Finish passes on what is left, once the output has ended.
func (w *RedactingWriter) Finish() {
	w.stream.Write(py.DecodeReplace(w.undecoded))
	w.stream.Flush()
}
