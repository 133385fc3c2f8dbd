package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"taidiff/port/py"
)

const maxQueryWords = 64

// FTSQuery joins a text's words and "quoted phrases" with AND or OR. Nothing in s is FTS5 syntax.
func FTSQuery(s, operator string) (string, error) {
	parts := strings.Split(s, `"`)
	var phrases []string
	count := 0
	for i, part := range parts {
		words := queryWords(part)
		count += len(words)
		if quoted := i%2 == 1 && i < len(parts)-1; quoted && len(words) > 0 {
			words = []string{strings.Join(words, " ")}
		}
		phrases = append(phrases, words...)
	}
	if count == 0 {
		return "", errors.New("the query has no word in it; search for letters or digits")
	}
	if count > maxQueryWords {
		return "", fmt.Errorf("the query has %d words; use at most %d", count, maxQueryWords)
	}
	var distinct []string
	for _, phrase := range phrases {
		phrase = `"` + phrase + `"`
		if !slices.Contains(distinct, phrase) {
			distinct = append(distinct, phrase)
		}
	}
	return strings.Join(distinct, " "+operator+" "), nil
}

// queryWords splits only at ASCII and white space. FTS5 splits the rest, as it did the indexed text.
func queryWords(s string) []string {
	words := splitAt(s, func(r rune) bool { return r < utf8.RuneSelf && !py.IsAlnum(r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, py.IsAlnum) })
}

// Excerpt gives s on one line, with ... in place of what follows its first limit characters.
func Excerpt(s string, limit int) string {
	line := strings.Join(py.Fields(s), " ")
	if py.Len(line) <= limit {
		return line
	}
	return py.Slice(line, 0, limit) + "..."
}

// UTCMinute spells a time to the minute.
func UTCMinute(t time.Time) string {
	return t.UTC().Format("2006-01-02 15:04 UTC")
}
