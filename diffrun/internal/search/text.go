package search

import (
	"strings"
	"unicode/utf8"
)

// Nothing here comes from Go's Unicode tables, so that a new toolchain does not change the cases.
const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	punctuation  = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// class is a kind of character. A run is a stretch of letters, of digits or of spaces, or one other character.
type class int

const (
	other class = iota
	letter
	digit
	space
)

func classOf(c byte) class {
	switch {
	case c|0x20 >= 'a' && c|0x20 <= 'z' || c >= utf8.RuneSelf:
		return letter
	case c >= '0' && c <= '9':
		return digit
	case c == ' ' || c == '\t':
		return space
	}
	return other
}

// span is the bytes from begin to end of a text.
type span struct{ begin, end int }

func (s span) in(text string) string { return text[s.begin:s.end] }

func (s span) replaced(text, by string) string { return text[:s.begin] + by + text[s.end:] }

func runs(text string) []span {
	var spans []span
	for begin := 0; begin < len(text); {
		end := begin + 1
		for c := classOf(text[begin]); c != other && end < len(text) && classOf(text[end]) == c; {
			end++
		}
		spans = append(spans, span{begin, end})
		begin = end
	}
	return spans
}

// runsOf returns the runs of one class.
func runsOf(text string, c class) []span {
	var spans []span
	for _, s := range runs(text) {
		if classOf(text[s.begin]) == c {
			spans = append(spans, s)
		}
	}
	return spans
}

// charAt returns the character that holds a byte. At the end of the text it is empty.
func charAt(text string, at int) span {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	end := min(at+1, len(text))
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return span{at, end}
}

// gap returns an empty span: at an end of the text, between two runs, or between any two characters.
func (e *editor) gap(text string) span {
	at := charAt(text, e.IntN(len(text)+1)).begin
	switch way := e.IntN(10); {
	case way == 0 || text == "":
		at = 0
	case way < 3:
		at = len(text)
	case way < 8:
		at = pick(e, runs(text)).end
	}
	return span{at, at}
}

// piece returns a character, a run or a few runs of a text.
func (e *editor) piece(text string) span {
	if text == "" || e.oneIn(4) {
		return charAt(text, e.IntN(max(len(text), 1)))
	}
	all := runs(text)
	first := e.IntN(len(all))
	last := first
	if e.oneIn(2) {
		last = min(len(all)-1, first+e.IntN(pick(e, []int{3, 6, len(all)})))
	}
	return span{all[first].begin, all[last].end}
}

func (e *editor) char(alphabet string) string {
	at := e.IntN(len(alphabet))
	return alphabet[at : at+1]
}

func (e *editor) word() string {
	word := ""
	for range 1 + e.IntN(4) {
		word += e.char(lowerLetters)
	}
	return word
}

// token returns a short text, mostly one that the reference has looked for.
func (e *editor) token() string {
	if len(e.corpus.tokens) > 0 && !e.oneIn(3) {
		return pick(e, e.corpus.tokens)
	}
	switch e.IntN(8) {
	case 0, 1:
		return e.word()
	case 2, 3:
		return e.number("")
	case 4, 5:
		return e.of(" ", " ", " ", "\n", "\n", "\t")
	}
	return e.char(punctuation)
}

// text returns a text after one random edit.
func (e *editor) text(text, place string) string {
	piece := e.piece(text)
	switch way := e.IntN(32); {
	case way < 6:
		return e.gap(text).replaced(text, e.token())
	case way < 9:
		return piece.replaced(text, e.token())
	case way < 12:
		return piece.replaced(text, "")
	case way < 13:
		return e.of(piece.in(text), text[:piece.end], text[piece.begin:])
	case way < 15:
		return piece.replaced(text, strings.Repeat(piece.in(text), pick(e, []int{2, 2, 2, 3, 3, 4, 5, 8})))
	case way < 16:
		return e.gap(text).replaced(text, piece.in(text))
	case way < 17:
		return piece.replaced(text, e.enclosed(piece.in(text)))
	case way < 18:
		return piece.replaced(text, swapCase(piece.in(text)))
	case way < 19:
		return e.extended(text)
	case way < 24:
		return e.sameClass(text)
	}
	other, _ := e.donor(place)
	more, _ := other.(string)
	return e.spliced(text, more)
}

// extended adds a separator and a word or a number, as one more field.
func (e *editor) extended(text string) string {
	separator := e.token()
	if marks := append(runsOf(text, other), runsOf(text, space)...); len(marks) > 0 && !e.oneIn(3) {
		separator = pick(e, marks).in(text)
	}
	field := e.of(e.word(), e.number(""), e.token())
	return e.of(text+separator+field, text+separator+field, field+separator+text)
}

func (e *editor) enclosed(text string) string {
	pair := e.of(`""`, "''", "()", "[]", "{}", "<>", "  ")
	if e.oneIn(3) {
		token := e.token()
		return token + text + token
	}
	return pair[:1] + text + pair[1:]
}

// sameClass replaces a run by another of its class, which a parser is likely to accept in its place.
func (e *editor) sameClass(text string) string {
	if numbers := runsOf(text, digit); len(numbers) > 0 && !e.oneIn(3) {
		s := pick(e, numbers)
		number := strings.TrimPrefix(e.number(s.in(text)), "-")
		if e.oneIn(2) {
			number = strings.Repeat("0", max(0, s.end-s.begin-len(number))) + number
		}
		return s.replaced(text, number)
	}
	if text == "" {
		return e.word()
	}
	s := pick(e, runs(text))
	for range tries {
		if token := e.token(); classOf(token[0]) == classOf(text[s.begin]) {
			return s.replaced(text, token)
		}
	}
	return s.replaced(text, e.word())
}

// spliced joins parts of two texts.
func (e *editor) spliced(text, more string) string {
	switch e.IntN(8) {
	case 0, 1:
		return text + e.of("", " ", "\n", "\n", e.token()) + more
	case 2:
		return e.gap(text).replaced(text, e.of(more, e.piece(more).in(more)))
	case 3:
		return e.piece(text).replaced(text, e.of(more, e.piece(more).in(more)))
	}
	// Both are cut at a mark that they share, where they are likely to be in the same state.
	marks := append(runsOf(text, other), runsOf(text, space)...)
	for try := 0; try < 3 && len(marks) > 0; try++ {
		mark := pick(e, marks)
		if found := occurrences(more, mark.in(text)); len(found) > 0 {
			return text[:mark.begin] + more[pick(e, found).begin:]
		}
	}
	return text[:e.gap(text).begin] + more[e.gap(more).begin:]
}

// occurrences returns the first few places where a text, which is not empty, stands in another.
func occurrences(text, part string) []span {
	const most = 32
	var found []span
	for from := 0; len(found) < most; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at + len(part)
		found = append(found, span{from - len(part), from})
	}
	return found
}

func mapASCIILetters(text string, change func(byte) byte) string {
	b := []byte(text)
	for i, c := range b {
		if c|0x20 >= 'a' && c|0x20 <= 'z' {
			b[i] = change(c)
		}
	}
	return string(b)
}

func swapCase(text string) string {
	return mapASCIILetters(text, func(c byte) byte { return c ^ 0x20 })
}

func lowerCase(text string) string {
	return mapASCIILetters(text, func(c byte) byte { return c | 0x20 })
}
