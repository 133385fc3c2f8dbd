package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"taidiff/port/py"
)

const (
	maxTagLength = 40
	maxTags      = 20
)

// NormalizeTag turns "#Release  Notes" into "release-notes". The result may be empty, or too long for a tag.
func NormalizeTag(s string) string {
	words := splitAt(py.Lower(s), func(r rune) bool { return r == ',' || r == '-' })
	return strings.TrimLeft(strings.Join(words, "-"), "#-")
}

// splitAt gives the runs of s between white space, control characters and what else is a gap.
func splitAt(s string, gap func(rune) bool) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return py.IsSpace(r) || unicode.IsControl(r) || gap(r) })
}

// NormalizeTags gives the distinct tags in order, or fails for the first text that makes none.
func NormalizeTags(texts []string) ([]string, error) {
	var tags []string
	for _, s := range texts {
		tag := NormalizeTag(s)
		if length := py.Len(tag); length == 0 || length > maxTagLength {
			return nil, fmt.Errorf("a tag needs 1 to %d characters, and %s gives %d", maxTagLength, py.Repr(s), length)
		}
		tags = append(tags, tag)
	}
	slices.Sort(tags)
	tags = slices.Compact(tags)
	if len(tags) > maxTags {
		return nil, fmt.Errorf("that makes %d tags; use at most %d", len(tags), maxTags)
	}
	return tags, nil
}

// ExtractTags gives the distinct tags that are written as a word: # and a letter, then anything.
func ExtractTags(s string) []string {
	var tags []string
	for _, word := range py.Fields(s) {
		if word[0] == '#' && py.Every(py.Slice(word, 1, 2), py.IsAlpha) {
			if tag := NormalizeTag(strings.TrimRight(word, ".,;:!?)")); py.Len(tag) <= maxTagLength {
				tags = append(tags, tag)
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// FormatTags gives "#a #b".
func FormatTags(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	return "#" + strings.Join(tags, " #")
}
