// Package difflib compares sequences as Python's difflib does.
//
// Python keeps the longest common block first, where most diff libraries look for the fewest edits, so their hunks
// differ. As in Python, the time grows with the product of the lengths, and more if the blocks are many and short.
//
// # Example
//
//	options := difflib.Unified{FromFile: "old", ToFile: "new", LineTerm: new("")}
//	fmt.Printf("%q\n", options.Diff([]string{"a", "b"}, []string{"a", "c"}))
//	fmt.Println(difflib.CloseMatches("raed", []string{"read", "write"}, 3, 0.6))
//	// Output:
//	// ["--- old" "+++ new" "@@ -1,2 +1,2 @@" " a" "-b" "+c"]
//	// [read] <nil>
package difflib

import (
	"cmp"
	"slices"
	"strconv"

	"taidiff/port/py"
)

// Unified holds the options of difflib.unified_diff.
type Unified struct {
	FromFile, ToFile         string
	FromFileDate, ToFileDate string
	Context                  *int    // n, which must not be negative; nil is 3
	LineTerm                 *string // ends the lines that are not from a or b; nil is "\n"
}

// Diff is list(difflib.unified_diff(a, b, ...)). Lines of a and b come as they are, with or without a newline.
func (u Unified) Diff(a, b []string) []string {
	context, end := *cmp.Or(u.Context, new(3)), *cmp.Or(u.LineTerm, new("\n"))
	if context < 0 {
		panic("difflib: Context is negative")
	}
	context = min(context, len(a))
	changes := changesBetween(a, b)
	if len(changes) == 0 {
		return nil
	}
	lines := []string{"--- " + dated(u.FromFile, u.FromFileDate) + end, "+++ " + dated(u.ToFile, u.ToFileDate) + end}
	for len(changes) > 0 {
		count := 1
		for count < len(changes) && changes[count].aFrom-changes[count-1].aTo <= 2*context {
			count++
		}
		lines = appendHunk(lines, a, b, changes[:count], context, end)
		changes = changes[count:]
	}
	return lines
}

// changesBetween returns what lies between the matching blocks.
func changesBetween(a, b []string) []region {
	var changes []region
	i, j := 0, 0
	for _, same := range append(matchingBlocks(a, b), block{a: len(a), b: len(b)}) {
		if same.a > i || same.b > j {
			changes = append(changes, region{i, same.a, j, same.b})
		}
		i, j = same.a+same.size, same.b+same.size
	}
	return changes
}

func appendHunk(lines, a, b []string, changes []region, context int, end string) []string {
	first, last := changes[0], changes[len(changes)-1]
	before, after := min(context, first.aFrom), min(context, len(a)-last.aTo)
	lines = append(lines,
		"@@ -"+lineRange(first.aFrom-before, last.aTo+after)+" +"+lineRange(first.bFrom-before, last.bTo+after)+" @@"+end)
	add := func(mark string, part []string) {
		for _, line := range part {
			lines = append(lines, mark+line)
		}
	}
	shown := first.aFrom - before
	for _, change := range changes {
		add(" ", a[shown:change.aFrom])
		add("-", a[change.aFrom:change.aTo])
		add("+", b[change.bFrom:change.bTo])
		shown = change.aTo
	}
	add(" ", a[shown:shown+after])
	return lines
}

// lineRange counts from 1. An empty range names the line before it.
func lineRange(from, to int) string {
	switch to - from {
	case 0:
		return strconv.Itoa(from) + ",0"
	case 1:
		return strconv.Itoa(to)
	}
	return strconv.Itoa(from+1) + "," + strconv.Itoa(to-from)
}

func dated(name, date string) string {
	if date == "" {
		return name
	}
	return name + "\t" + date
}

// Ratio is difflib.SequenceMatcher(None, a, b).ratio(), from 0 to 1.
func Ratio(a, b string) float64 {
	x, y := codePoints(a), codePoints(b)
	if len(x)+len(y) == 0 {
		return 1
	}
	common := 0
	for _, same := range matchingBlocks(x, y) {
		common += same.size
	}
	return 2 * float64(common) / float64(len(x)+len(y))
}

func codePoints(s string) []rune {
	var points []rune
	for _, r := range py.Runes(s) {
		points = append(points, r)
	}
	return points
}

// CloseMatches is difflib.get_close_matches(word, possibilities, n, cutoff). Python's defaults are 3 and 0.6.
func CloseMatches(word string, possibilities []string, n int, cutoff float64) ([]string, error) {
	if n <= 0 {
		return nil, py.Errorf("ValueError", "n must be > 0: %d", n)
	}
	if inRange := 0 <= cutoff && cutoff <= 1; !inRange {
		return nil, py.Errorf("ValueError", "cutoff must be in [0.0, 1.0]: %s", py.Repr(cutoff))
	}
	var near []string
	ratios := map[string]float64{}
	for _, candidate := range possibilities {
		if ratio := Ratio(candidate, word); ratio >= cutoff {
			near, ratios[candidate] = append(near, candidate), ratio
		}
	}
	slices.SortFunc(near, func(x, y string) int { return cmp.Or(cmp.Compare(ratios[y], ratios[x]), cmp.Compare(y, x)) })
	return near[:min(n, len(near))], nil
}
