package py

import "strings"

// Find is s.find(sub, start, end): a position in code points, or -1. The bounds are optional, as in Python.
func Find(s, sub string, bounds ...int) int { return find(s, sub, bounds, strings.Index) }

// RFind is s.rfind(sub, start, end), on the terms of [Find].
func RFind(s, sub string, bounds ...int) int { return find(s, sub, bounds, strings.LastIndex) }

// Count is s.count(sub, start, end), on the terms of [Find].
func Count(s, sub string, bounds ...int) int {
	part, _, ok := searchedPart(s, bounds)
	switch {
	case !ok:
		return 0
	case sub == "":
		return Len(part) + 1
	}
	return strings.Count(part, sub)
}

func find(s, sub string, bounds []int, index func(s, sub string) int) int {
	part, start, ok := searchedPart(s, bounds)
	offset := index(part, sub)
	if !ok || offset < 0 {
		return -1
	}
	return start + Len(part[:offset])
}

// searchedPart is s[start:end] and its position. If start lies past end or past s, not even "" is found there.
func searchedPart(s string, bounds []int) (part string, start int, ok bool) {
	if len(bounds) == 0 {
		return s, 0, true
	}
	if len(bounds) > 2 {
		panic("py: a search takes at most two bounds, start and end")
	}
	n := Len(s)
	start, end := clampBound(bounds[0], n, 0, n+1), n
	if len(bounds) == 2 {
		end = clampBound(bounds[1], n, 0, n)
	}
	return Slice(s, start, end), start, start <= end
}
