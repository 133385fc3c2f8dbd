package gen

import (
	"strings"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// textKind is a family of strings, such as HTML.
type textKind struct {
	draw  func(*source) string
	valid func(string) bool
}

var (
	plainText    = unicodeText(drawText)
	anyText      = textKind{drawAnyText, func(string) bool { return true }}
	lineText     = textKind{drawLine, isLine}
	proseText    = unicodeText(pieces(prosePiece))
	htmlText     = unicodeText(pieces(htmlPiece))
	markdownText = unicodeText(pieces(markdownPiece))
)

// unicodeText returns a kind to which all valid Unicode belongs.
func unicodeText(draw func(*source) string) textKind { return textKind{draw, utf8.ValidString} }

// inBulk returns draw with its choices made in bulk in a run.
func inBulk(draw func(*source) string) func(*source) string {
	return func(s *source) string { return s.text(draw) }
}

// textSpec gives the strings of a kind that have a length, in code points, within bounds.
type textSpec struct {
	kind   textKind
	length bounds
}

func (t textSpec) draw(s *source) wire.Value { return t.kind.within(s, t.length) }

func (t textSpec) allows(v wire.Value) bool {
	text, ok := v.(string)
	return ok && t.length.has(length(text)) && t.kind.valid(text)
}

// within draws a string of this kind and length, which may hold a fragment or have the case's target length.
func (k textKind) within(s *source, b bounds) string {
	text := k.draw(s)
	if mixed, ok := s.mix(text); ok && k.valid(mixed) {
		text = mixed
	}
	if n, round, ok := s.targetLength(); ok && b.has(n) {
		sized := s.ofLength(text, n, round)
		if !k.valid(sized) {
			sized = s.chars(alphanumerics, n)
		}
		if k.valid(sized) {
			text = sized
		}
	}
	if b != unbounded {
		text = s.fit(text, b)
		if !k.valid(text) {
			text = s.chars(alphanumerics, max(b.min, 1))
		}
	}
	s.bytesLeft -= len(text)
	return text
}

// fit cuts or stretches text into bounds.
func (s *source) fit(text string, b bounds) string {
	switch n := length(text); {
	case n > b.max && s.oneIn(4):
		return prefix(text, b.max)
	case n > b.max:
		return prefix(text, s.between(b.min, b.max))
	case n < b.min:
		return stretch(text+s.chars(alphanumerics, 1), min(b.max, b.min+s.below(3)))
	}
	return text
}

// stretch repeats and cuts a unit, which is not empty, to n code points.
func stretch(unit string, n int) string { return prefix(strings.Repeat(unit, n/length(unit)+1), n) }

// ofLength returns text that measures n: in code points, and in later rounds also in bytes, lines or words.
func (s *source) ofLength(like string, n, round int) string {
	way := round
	if round >= certainRounds {
		way = s.below(7)
	}
	word := pick(s, vocabulary)
	switch way {
	case 0: // ASCII
		return stretch(word+s.chars(alphanumerics, 5), n)
	case 1: // n code points, in more bytes
		return stretch(s.of("é", "日", "😀")+word+"ü語🐍", n)
	case 2: // n bytes, in fewer code points
		text := stretch(s.of("é", "日", "😀")+word, n)
		text = text[:runeStart(text, n)]
		return text + strings.Repeat("x", n-len(text))
	case 3: // n lines or words
		return strings.TrimSuffix(strings.Repeat(prefix(word, 2)+s.of("\n", "\n", " "), n), s.maybe(2, "\n"))
	}
	return stretch(like+word, n)
}

// pieces returns a function that joins pieces up to a drawn size.
func pieces(piece func(*source) string) func(*source) string {
	return func(s *source) string { return s.fill(s.textSize(), piece) }
}

func drawText(s *source) string {
	piece := textPiece
	switch s.below(8) {
	case 0, 1:
		piece = plainPiece
	case 2:
		piece = oddPiece
	}
	text := s.fill(s.textSize(), piece)
	if s.oneIn(6) {
		return s.padding() + text + s.padding()
	}
	return text
}

// padding returns a little white space, or none.
func (s *source) padding() string {
	return s.fill(s.below(4), func(s *source) string { return s.of(" ", "\n", pick(s, spaces), pick(s, spaces)) })
}

func drawAnyText(s *source) string {
	text := drawText(s)
	for s.below(5) >= 3 {
		head, tail := s.cut(text)
		text = head + s.surrogate() + s.maybe(4, s.surrogate()) + tail
	}
	return text
}

func asciiPiece(s *source) string {
	if s.oneIn(5) {
		return string(rune(s.below(utf8.RuneSelf)))
	}
	return plainPiece(s)
}

func isLineEnd(r rune) bool {
	return strings.ContainsRune("\n\v\f\r\x1c\x1d\x1e\u0085\u2028\u2029", r)
}

func isLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isLineEnd)
}

func drawLine(s *source) string {
	return strings.Join(strings.FieldsFunc(drawText(s), isLineEnd), " ")
}

func prosePiece(s *source) string {
	word := pick(s, vocabulary)
	if s.oneIn(10) {
		word = pick(s, foreignWords)
	}
	if s.oneIn(6) {
		return word + s.of(". ", ", ", "? ", ".\n", "\n\n", "-", "'s ", ": ")
	}
	return word + " "
}

func drawWord(s *source) string {
	switch s.below(8) {
	case 0:
		return pick(s, vocabulary)
	case 1:
		return pick(s, foreignWords) + s.chars(alphanumerics, s.below(4))
	case 2, 3:
		return pick(s, vocabulary) + s.maybe(2, "_") + pick(s, vocabulary)
	}
	return s.maybe(2, vocabulary...) + s.chars(alphanumerics+"_", s.between(2, 8))
}

var wordLetters = alphanumerics + "_" + strings.Join(foreignWords, "")

func isWord(text string) bool { return text != "" && strings.Trim(text, wordLetters) == "" }

func isChar(text string) bool { return utf8.ValidString(text) && length(text) == 1 }

func drawChar(s *source) string {
	if s.oneIn(2) {
		return string(s.codePoint())
	}
	return prefix(textPiece(s), 1)
}

// damage makes one small edit. The marks are pieces that mean something in the text's own syntax.
func (s *source) damage(text string, marks []string) string {
	head, tail := s.cut(text)
	rest := tail[len(prefix(tail, 1)):]
	switch s.below(8) {
	case 0, 1:
		return head
	case 2:
		return head + rest
	case 3:
		return head + pick(s, marks) + rest
	case 4:
		return head + oddPiece(s) + tail
	case 5:
		return text + pick(s, marks)
	}
	return head + pick(s, marks) + tail
}
