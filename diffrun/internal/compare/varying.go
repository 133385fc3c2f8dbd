package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxLeadWords bounds the words that a pattern quotes before a varying part.
	maxLeadWords = 4
	// maxVaried is the number of varying parts past which no pattern is worth reading.
	maxVaried = 2000

	numberShape = `\d+(?:\.\d+)?(?:e-\d+)?`
	hexShape    = `[0-9a-f]{6,}`
)

var (
	// distinctShapes are so unlike other text that a pattern needs no word before them.
	distinctShapes = []*regexp.Regexp{
		regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`),
		regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?`),
		regexp.MustCompile(`\d\d:\d\d:\d\d(?:[.,]\d+)?`),
		regexp.MustCompile(`tmp[a-z0-9_]{8}`),
	}
	// In these, a run of NULs stands for a part that has been dealt with.
	wordTokens    = regexp.MustCompile(`\x00+|\d+\.\d+(?:e-\d+)?|\w+|(?s:.)`)
	unspacedToken = regexp.MustCompile(`\x00+|[^\s"',\x00]+|(?s:.)`)

	numberWord   = regexp.MustCompile(`^([A-Za-z_]*)(` + numberShape + `)([A-Za-z_]*)$`)
	hexWord      = regexp.MustCompile(`^(0x|\w*_|)(` + hexShape + `)$`)
	plainWord    = regexp.MustCompile(`^\w+$`)
	leadingWord  = regexp.MustCompile(`[A-Za-z_]{0,16}[ -/:-@\[-^{-~\n]{0,4}$`)
	trailingWord = regexp.MustCompile(`^\W{0,4}\w{0,16}`)
)

// A varied is one stretch of a text that is otherwise in a second text.
type varied struct {
	start, end int
	shape      string // a pattern for what stands there in either text
	distinct   bool   // the shape needs no word before it
	loose      bool   // the shape fits ordinary words too
}

// VaryingPart returns a pattern for the parts in which two texts differ, so that a mask leaves the rest to be compared.
// It returns "" if they have nothing in common, and reports false if it finds no pattern.
func VaryingPart(a, b string) (string, bool) {
	parts := variedParts(a, b)
	if len(parts) == 1 && parts[0].loose && strings.TrimSpace(a[:parts[0].start]+a[parts[0].end:]) == "" {
		return "", true
	}
	pattern := patternOf(a, parts, "%s")
	re, err := regexp.Compile(pattern)
	if err != nil || pattern == "" {
		return "", false
	}
	return pattern, re.MatchString(b) && re.ReplaceAllString(a, "\x00") == re.ReplaceAllString(b, "\x00")
}

// patternOf joins the patterns of some parts of a text, each with its shape put into the format.
func patternOf(text string, parts []varied, format string) string {
	if len(parts) > maxVaried {
		return ""
	}
	var patterns []string
	var compiled []*regexp.Regexp
	from := 0
	for _, part := range parts {
		covers := func(re *regexp.Regexp) bool {
			found := re.FindAllStringIndex(text[max(0, part.start-100):min(len(text), part.end+100)], -1)
			return slices.ContainsFunc(found, func(at []int) bool { return at[1]+max(0, part.start-100) == part.end })
		}
		if !slices.ContainsFunc(compiled, covers) {
			pattern := narrowed(text, from, part, parts, fmt.Sprintf(format, part.shape))
			if re, err := regexp.Compile(pattern); err == nil && !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
				compiled = append(compiled, re)
			}
		}
		from = part.end
	}
	return strings.Join(patterns, "|")
}

// narrowed puts words of text[from:] before a part's shape, until the pattern matches nothing that did not vary.
func narrowed(text string, from int, part varied, all []varied, shape string) string {
	steady := func(at []int) bool {
		return !slices.ContainsFunc(all, func(other varied) bool { return other.start <= at[1] && at[1] <= other.end })
	}
	pattern := shape
	start := part.start
	for words := range maxLeadWords {
		if words > 0 || part.distinct {
			re, err := regexp.Compile(pattern)
			if err != nil || !slices.ContainsFunc(re.FindAllStringIndex(text, -1), steady) {
				break
			}
		}
		if start == 0 {
			return "^" + pattern
		}
		start -= len(leadingWord.FindString(text[max(from, start-20):start]))
		pattern = regexp.QuoteMeta(text[start:part.start]) + shape
	}
	return pattern
}

// variedParts returns the stretches of a that are otherwise in b, in order.
func variedParts(a, b string) []varied {
	linesA, linesB := strings.SplitAfter(a, "\n"), strings.SplitAfter(b, "\n")
	if len(linesA) != len(linesB) {
		return []varied{variedMiddle(a, b, `(?s:.*)`)}
	}
	var parts []varied
	offset := 0
	for i, line := range linesA {
		if line != linesB[i] {
			for _, part := range variedInLine(line, linesB[i]) {
				part.start += offset
				part.end += offset
				parts = append(parts, part)
			}
		}
		offset += len(line)
	}
	return parts
}

func variedInLine(lineA, lineB string) []varied {
	a, b := []byte(lineA), []byte(lineB)
	var parts []varied
	for _, shape := range distinctShapes {
		inA, inB := shape.FindAllIndex(a, -1), shape.FindAllIndex(b, -1)
		for i := 0; i < len(inA) && len(inA) == len(inB); i++ {
			x, y := a[inA[i][0]:inA[i][1]], b[inB[i][0]:inB[i][1]]
			if !slices.Equal(x, y) {
				parts = append(parts, varied{start: inA[i][0], end: inA[i][1], shape: shape.String(), distinct: true})
				clear(x)
				clear(y)
			}
		}
	}
	more, found := variedTokens(string(a), string(b), wordTokens, variedWord)
	if !found {
		more, found = variedTokens(string(a), string(b), unspacedToken, variedUnspaced)
	}
	if !found {
		return []varied{variedMiddle(lineA, lineB, `.*`)}
	}
	parts = append(parts, more...)
	slices.SortFunc(parts, func(x, y varied) int { return x.start - y.start })
	return parts
}

// variedTokens cuts two lines into tokens, and describes each pair that differs. It reports false if they do not line up.
func variedTokens(a, b string, token *regexp.Regexp, describe func(x, y string) (varied, bool)) ([]varied, bool) {
	tokensA, tokensB := token.FindAllString(a, -1), token.FindAllString(b, -1)
	if len(tokensA) != len(tokensB) {
		return nil, false
	}
	var parts []varied
	offset := 0
	for i, x := range tokensA {
		if y := tokensB[i]; x != y && (x[0] != 0 || y[0] != 0) {
			part, ok := describe(x, y)
			if !ok {
				return nil, false
			}
			part.start += offset
			part.end += offset
			parts = append(parts, part)
		}
		offset += len(x)
	}
	return parts, true
}

// variedWord describes two words, without a prefix such as "call_" or a unit such as "ms" that both have.
func variedWord(x, y string) (varied, bool) {
	a, b := numberWord.FindStringSubmatch(x), numberWord.FindStringSubmatch(y)
	if a != nil && b != nil && a[1] == b[1] && a[3] == b[3] {
		return varied{start: len(a[1]), end: len(x) - len(a[3]), shape: numberShape}, true
	}
	a, b = hexWord.FindStringSubmatch(x), hexWord.FindStringSubmatch(y)
	if a != nil && b != nil && a[1] == b[1] {
		return varied{start: len(a[1]), end: len(x), shape: hexShape}, true
	}
	// Random letters agree at times, so a shared start counts only up to its last underscore.
	prefix := strings.LastIndexByte(x[:commonPrefix(x, y)], '_') + 1
	part := varied{start: prefix, end: len(x), shape: `\w+`, loose: true}
	if len(x) == len(y) {
		part.shape = fmt.Sprintf(`\w{%d}`, len(x)-prefix)
	}
	return part, plainWord.MatchString(x) && plainWord.MatchString(y)
}

func variedUnspaced(x, y string) (varied, bool) {
	return varied{end: len(x), shape: `[^\s"',]+`, loose: true}, !strings.ContainsAny(x+y, " \t\r\n\"',\x00")
}

// variedMiddle returns all that lies between the words that two texts begin and end with.
func variedMiddle(a, b, shape string) varied {
	const separators = " \t\n\"'"
	start := strings.LastIndexAny(a[:commonPrefix(a, b)], separators) + 1
	shared := 0
	for shared < min(len(a), len(b))-start && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	end := len(a)
	if i := strings.IndexAny(a[end-shared:], separators); i >= 0 {
		end += i - shared
	}
	trail := trailingWord.FindString(a[end:])
	if strings.HasPrefix(trail, "\n") && shape == `.*` { // That shape ends with its line.
		trail = ""
	}
	return varied{start: start, end: end + len(trail), shape: shape + regexp.QuoteMeta(trail), loose: true}
}
