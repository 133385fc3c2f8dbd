package gen

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// Nothing here comes from Go's Unicode tables, so that a new toolchain does not change the cases.
var (
	spaces = strings.Split("\t\n\v\f\r\x1c\x1d\x1e\x1f \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006"+
		"\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"+
		"\u180e\u200b\u2060\ufeff", "") // These four only look like white space.
	lineEnds = []string{
		"\n", "\n", "\r\n", "\r\n", "\r", "\n\n", "\r\r\n", "\n\r", "\v", "\f",
		"\x1c", "\x1d", "\x1e", "\u0085", "\u2028", "\u2029",
	}
	// casing holds letters whose case changes in an unusual way.
	casing = strings.Fields("Σ ΑΣ ΑΣ. Α.Σ ΑΣ'Α Α\u00adΣ ΑΣ\u0301 ΑΣ\u0345 ʰΣ ΟΔΟΣ ς σ ß ẞ Straße İ ı I\u0307 İz ﬁ ﬂ " +
		"ﬃ ﬅ ŉ ǰ ΐ ΰ և ǅ ǆ Ǆ ᾳ ᾼ ᾷ ſ \u212a \u212b \u2126 µ ÿ Ⱥ ⱥ ა Ა Ꭰ ꭰ 𐐀 𐐨 Ⓐ ⅷ it's")
	// clusters holds scripts, emoji, combining marks, look-alikes and the borders of UTF-8.
	clusters = strings.Fields("é e\u0301 ñ ü 日本語 한글 \u1112\u1161\u11ab Привет שלום مرحبا हिन्दी ไทย 😀 🐍 👍🏽 🇩🇪 " +
		"👩\u200d💻 ❤\ufe0f a\u0323\u0308 \u0301 \u202e \u200d \u00ad … — “ ” ’ € ² ½ ٣ ５ 𝟗 ① ℀ ／ ＃ ： ＠ " +
		"\u007f \u0080 \u00ff \u07ff \u0800 \ud7ff \ue000 \ufdd0 \ufffd \ufffe \uffff \U00010000 \U000e0001 \U0010ffff")
	punctuation = strings.Split("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", "")
	vocabulary  = strings.Fields("the a of and to in is not file list read write note plan test build error server " +
		"cache index search memory deploy branch commit python go token secret budget report weekly backup database " +
		"river apple running runs tests Hello World README TODO AND OR NOT x y id v2 42 2024 snake_case camelCase")
	foreignWords = strings.Fields("café naïve Straße İstanbul ΟΔΟΣ Привет 日本語 한글 ﬁn ǅem 𐐀𐐨 ٣٤ שלום")

	// blocks are ranges that are dense in letters with case, marks and digits.
	blocks = [][2]rune{
		{0x80, 0xFF}, {0x100, 0x24F}, {0x250, 0x36F}, {0x370, 0x58F}, {0x590, 0x109F}, {0x10A0, 0x1DFF},
		{0x1E00, 0x1FFF}, {0x2000, 0x24FF}, {0x2C00, 0x33FF}, {0xA640, 0xABFF}, {0xFB00, 0xFFFF}, {0x10000, 0x11FFF},
		{0x1D000, 0x1FBFF},
	}
	// recent are ranges that Unicode 14 to 17 added to or changed, where versions of Python disagree.
	recent = [][2]rune{
		{0x870, 0x89F}, {0x2C2F, 0x2C2F}, {0x2C5F, 0x2C5F}, {0x10570, 0x105BC}, {0x16AC0, 0x16AC9},
		{0x1FAE0, 0x1FAEF}, {0x11F00, 0x11F5A}, {0x1E030, 0x1E08F}, {0x1E4D0, 0x1E4F9}, {0x31350, 0x323AF},
		{0x10FC, 0x10FC}, {0xAB69, 0xAB69}, {0x2FFC, 0x2FFF}, {0x2EBF0, 0x2EE5D}, {0x1C89, 0x1C8A}, {0xA7C0, 0xA7DC},
		{0x10D40, 0x10D8F}, {0x1CCD6, 0x1CCF9}, {0x19B, 0x19B}, {0x264, 0x264}, {0x295, 0x295}, {0x1171E, 0x1171E},
		{0xA7F1, 0xA7F4}, {0x20C0, 0x20C1}, {0x16EA0, 0x16ED3}, {0x11DB0, 0x11DE9}, {0x10940, 0x10959},
		{0x323B0, 0x33479},
	}
)

// codePoint returns any code point but a surrogate.
func (s *source) codePoint() rune {
	span := [2]rune{0, utf8.MaxRune}
	switch s.below(8) {
	case 0: // The whole range stays.
	case 1:
		span[1] = 0xFFFF
	case 2, 3:
		span = pick(s, recent)
	default:
		span = pick(s, blocks)
	}
	r := rune(s.between(int(span[0]), int(span[1])))
	if utf16.IsSurrogate(r) {
		return r + 0x800
	}
	return r
}

func (s *source) surrogate() string {
	r := pick(s, []int{0xD800, 0xD83D, 0xDBFF, 0xDC00, 0xDC80, 0xDCFF, 0xDFFF, s.between(0xD800, 0xDFFF)})
	return string(wire.AppendRune(nil, rune(r)))
}

// oddPiece returns a few characters that ports tend to get wrong.
func oddPiece(s *source) string {
	switch s.below(10) {
	case 0, 1:
		return pick(s, spaces)
	case 2:
		return pick(s, lineEnds)
	case 3, 4:
		return pick(s, casing)
	case 5, 6:
		return pick(s, clusters)
	case 7:
		return string(rune(max(0, s.between(-4, 31))))
	}
	return string(s.codePoint())
}

// plainPiece returns a few characters of everyday ASCII.
func plainPiece(s *source) string {
	switch s.below(16) {
	case 0, 1, 2, 3:
		return " "
	case 4:
		return s.of("\n", "\n", "\t", "  ")
	case 5, 6:
		return pick(s, punctuation)
	case 7, 8:
		return s.chars(alphanumerics, s.between(1, 3))
	}
	return pick(s, vocabulary)
}

func textPiece(s *source) string {
	if s.below(5) < 2 {
		return oddPiece(s)
	}
	return plainPiece(s)
}

const (
	digits        = "0123456789"
	hexDigits     = "0123456789abcdefABCDEF"
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits
)

// cut splits text between any two code points.
func (s *source) cut(text string) (head, tail string) {
	at := runeStart(text, s.below(len(text)+1))
	return text[:at], text[at:]
}

// runeStart moves an offset back to the start of its code point.
func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// length counts code points, surrogates included.
func length(text string) int {
	n := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
}

// prefix returns the first n code points.
func prefix(text string, n int) string {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			if n--; n < 0 {
				return text[:i]
			}
		}
	}
	return text
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
