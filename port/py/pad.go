package py

import "strings"

// LJust is s.ljust(width, fill).
func LJust(s string, width int, fill rune) string { return s + repeat(fill, missing(s, width)) }

// RJust is s.rjust(width, fill).
func RJust(s string, width int, fill rune) string { return repeat(fill, missing(s, width)) + s }

// Center is s.center(width, fill). An odd fill character goes left if width is odd, which format's "^" never does.
func Center(s string, width int, fill rune) string {
	count := missing(s, width)
	left := (count + width&1) / 2
	return repeat(fill, left) + s + repeat(fill, count-left)
}

// ZFill is s.zfill(width).
func ZFill(s string, width int) string {
	sign, rest := cutSign(s)
	return sign + repeat('0', missing(s, width)) + rest
}

// ExpandTabs is s.expandtabs(tabSize). Python's default is 8.
func ExpandTabs(s string, tabSize int) string {
	out := make([]byte, 0, len(s))
	column := 0
	for _, r := range Runes(s) {
		switch {
		case r == '\t' && tabSize > 0:
			out = append(out, repeat(' ', tabSize-column%tabSize)...)
			column = 0
		case r == '\n' || r == '\r':
			out = AppendRune(out, r)
			column = 0
		case r != '\t':
			out = AppendRune(out, r)
			column++
		}
	}
	return string(out)
}

// missing is how many code points s lacks to be width long.
func missing(s string, width int) int {
	n := Len(s)
	return max(width, n) - n
}

func repeat(r rune, count int) string { return strings.Repeat(string(AppendRune(nil, r)), count) }
