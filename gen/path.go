package gen

import (
	"strings"
	"unicode/utf8"
)

var (
	fileNames = []string{
		"a", "b", "src", "docs", "a.txt", "main.py", "README.md", "x.tar.gz", ".hidden", "a.", "...", "..a", "a b",
		"A.TXT", "é.txt", "e\u0301.txt", "日本語", "😀", "a[1]", "a*", "a'b", "a#b", "a%20b",
	}
	globMarks = []string{
		"*", "*", "*", "?", "?", "**", "**/", "/", ".", "[", "]", "!", "-", "^", `\`, "{a,b}", "(", "|", "+", "$",
	}
	globSets = strings.Fields(`[abc] [a-z] [!a-z] [^a] []] [!]] [] [!] [z-a] [!z-a] [a-] [-a] [a-c-e] [--0] [a--] ` +
		`[\] [\d] [a\-z] [[] [[:alpha:]] [a&&b] [a||b] [~~] [0-9] [é-ü] [*?] [b-a!]`)
)

// drawPath returns a relative path that stays inside its folder.
func drawPath(s *source) string {
	parts := make([]string, s.between(1, 4))
	for i := range parts {
		parts[i] = s.of(pick(s, fileNames), drawWord(s)+s.maybe(2, ".txt", ".py", ".json"))
	}
	separator := s.of("/", "/", "/", "/", "/", "/", "//", "/./")
	return s.maybe(8, "./") + strings.Join(parts, separator) + s.maybe(10, "/")
}

// isInnerPath reports whether a path stays inside its folder, even after ~ and $NAME are expanded.
func isInnerPath(path string) bool {
	if path == "" || !utf8.ValidString(path) || strings.ContainsAny(path, "\x00$\\") {
		return false
	}
	for i, part := range strings.Split(path, "/") {
		part = strings.Trim(part, strings.Join(spaces, "")) // Callers often strip a path first.
		if part == ".." || i == 0 && (part == "" || part[0] == '~') {
			return false
		}
	}
	return true
}

// drawPathText returns any path. It is for parsers, and is not safe to open.
func drawPathText(s *source) string {
	path := s.maybe(2, "/", "/", "//", "///", "../", "../../", "~/", "~x/", `C:\`, "./") + drawPath(s)
	for s.oneIn(3) {
		path = s.damage(path, []string{"/", "/..", "/../", "/.", ".", `\`, "//"})
	}
	return path
}

func drawGlob(s *source) string {
	return s.fill(s.between(2, 16), func(s *source) string {
		switch s.below(10) {
		case 0, 1, 2:
			return pick(s, globMarks)
		case 3:
			return pick(s, globSets)
		case 4:
			return "[" + s.chars(`abcz09--!^]\[&`, s.between(1, 5)) + "]"
		case 5:
			return oddPiece(s)
		}
		return s.of(pick(s, fileNames), s.chars("abc", 1))
	})
}
