package gen

import (
	"strconv"
	"strings"
)

var (
	// zeros are the first digits of some decimal scripts, among them those of Unicode 14 to 17.
	zeros = []rune{
		0x660, 0x6F0, 0x966, 0xE50, 0xFF10, 0x1D7CE, 0x16AC0, 0x11F50, 0x1E4F0, 0x10D40, 0x1CCF0, 0x11DE0,
	}
	numberMarks = []string{"_", "__", ".", "e", "-", "+", " ", ",", "0", "x", "L", "j", "f", "²", "½", "\x00", "\u2212"}
	oddNumbers  = strings.Fields("inf Inf INFINITY infinity infini nan NaN nan(1) ınf 1e999 1e-999 1e309 4.9e-324 " +
		"2.4e-324 1.7976931348623159e308 0x1p4 0x 0b2 0o8 0_0 00 010 0_x1 0x_f 1_000 1_ _1 1._5 1_.5 1e1_0 1e_1 . " +
		".5 5. .e1 1e True")
)

// drawNumberText returns input for Python's int() and float().
func drawNumberText(s *source) string {
	var text string
	switch s.below(12) {
	case 0, 1, 2, 3:
		text = drawInt(s).String() + s.maybe(2, s.chars(digits, 2))
	case 4, 5:
		text = strconv.FormatFloat(drawFloat(s), "geE"[s.below(3)], s.between(-1, 20), 64)
	case 6:
		text = s.chars(digits, s.below(20)) + "." + s.chars(digits, s.below(30))
	case 7:
		text = s.maybe(2, "0x", "0X") + s.chars(hexDigits, s.between(1, 18))
	case 8:
		binary := "0b" + s.chars("01", s.between(1, 70))
		octal := "0o" + s.chars("01234567", s.between(1, 24))
		text = s.of(binary, octal, s.chars(alphanumerics, 4))
	case 9:
		text = pick(s, oddNumbers)
	case 10:
		text = strings.Repeat("0", s.below(4)) + s.chars(digits, s.between(1, 9))
	default:
		text = s.chars(digits, s.between(1, 3)) + "_" + s.chars(digits, 3)
		if s.oneIn(8) { // Python refuses an integer of over 4,300 digits.
			text = s.chars(digits, s.between(4299, 4302))
		}
	}
	if s.oneIn(8) {
		zero := pick(s, zeros)
		text = strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return zero + r - '0'
			}
			return r
		}, text)
	}
	text = s.maybe(5, "+", "-") + text
	if s.oneIn(5) {
		text = s.damage(text, numberMarks)
	}
	if s.oneIn(5) {
		return s.padding() + text + s.padding()
	}
	return text
}
