package textwrap

import (
	"slices"
	"strings"

	"taidiff/port/py"
)

// chunk is a word, a part of one, or a run of spaces. A line may break between any two.
type chunk []rune

func (c chunk) String() string {
	var text []byte
	for _, r := range c {
		text = py.AppendRune(text, r)
	}
	return string(text)
}

// blank holds for white space of any script, though only that of ASCII parts words.
func (c chunk) blank() bool {
	return !slices.ContainsFunc(c, func(r rune) bool { return !py.IsSpace(r) })
}

func partsWords(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' }

func (w Wrapper) chunks(text string) []chunk {
	if !w.KeepTabs {
		text = py.ExpandTabs(text, w.tabSize())
	}
	var rest chunk
	for _, r := range py.Runes(text) {
		if !w.KeepWhitespace && partsWords(r) {
			r = ' '
		}
		rest = append(rest, r)
	}
	var chunks []chunk
	for len(rest) > 0 {
		end := 1
		for end < len(rest) && partsWords(rest[end]) == partsWords(rest[0]) {
			end++
		}
		if w.KeepHyphenated || partsWords(rest[0]) {
			chunks = append(chunks, rest[:end])
		} else {
			chunks = appendParts(chunks, rest[:end])
		}
		rest = rest[end:]
	}
	return chunks
}

// appendParts cuts a word after its hyphens, and on both sides of a dash such as "--".
func appendParts(chunks []chunk, word chunk) []chunk {
	for start := 0; start < len(word); {
		end := start + word.dashAt(start)
		if end == start {
			end++
			for end < len(word) && word.dashAt(end) == 0 && (end-start < 2 || !word.hyphenAt(end-1)) {
				end++
			}
		}
		chunks = append(chunks, word[start:end])
		start = end
	}
	return chunks
}

// at gives a space outside the chunk.
func (c chunk) at(i int) rune {
	if i < 0 || i >= len(c) {
		return ' '
	}
	return c[i]
}

// dashAt is the length of a run of two or more hyphens that starts at i and stands between words, or else 0.
func (c chunk) dashAt(i int) int {
	if before := c.at(i - 1); !py.IsWord(before) && !strings.ContainsRune(`!"'&.,?`, before) {
		return 0
	}
	end := i
	for c.at(end) == '-' {
		end++
	}
	if end-i < 2 || !py.IsWord(c.at(end)) {
		return 0
	}
	return end - i
}

// hyphenAt reports whether a hyphen at i has two letters on each side. Another hyphen may stand between the two.
func (c chunk) hyphenAt(i int) bool {
	letter := func(i int) bool { return py.IsWord(c.at(i)) && !py.IsDecimal(c.at(i)) }
	twoLetters := func(step int) bool {
		return letter(i+step) && (letter(i+2*step) || c.at(i+2*step) == '-' && letter(i+3*step))
	}
	return c[i] == '-' && twoLetters(-1) && twoLetters(1)
}
