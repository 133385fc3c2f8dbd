// Package cpython knows which CPython release is followed, and everything that depends on it.
package cpython

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// The series that are known, as the minor number of Python 3.
const Oldest, Newest = 11, 15

// latest is the patch number of a version that names none.
const latest = math.MaxInt

type release struct{ minor, patch int }

// debian12 is the release that Debian 12 ships, with later security fixes. It is by far the most
// common 3.11.2, so that number is taken to mean it.
var debian12 = release{11, 2}

var following = release{Oldest, latest}

// A Change is a change of behaviour in CPython.
type Change struct {
	since      []release // the first of each series to have it, oldest first; later series all do
	inDebian12 bool
}

// The changes that reach package py.
var (
	JSONNamesBadFloat      = Change{since: []release{{12, 0}}}
	JSONNamesTrailingComma = Change{since: []release{{13, 0}}}
	JSONEscapeMayEndText   = Change{since: []release{{13, 15}, {14, 7}}}
	DigitLimitHasUnit      = Change{since: []release{{11, 2}}}
	NormPathKeepsNUL       = Change{since: []release{{11, 5}}, inDebian12: true}
	IntChecksSyntaxFirst   = Change{since: []release{{12, 0}}}

	FloatModuloNamesZero   = Change{since: []release{{13, 0}}}
	OneZeroDivisionMessage = Change{since: []release{{14, 0}}}
	FormatGroupsFraction   = Change{since: []release{{14, 0}}}
	PercentCNamesValue     = Change{since: []release{{14, 0}}}
	PercentNamesPlace      = Change{since: []release{{15, 0}}}

	RegexGroupNumberIsPlain = Change{since: []release{{12, 0}}}
	RegexErrorIsRenamed     = Change{since: []release{{13, 0}}}
	RegexKnowsSmallZ        = Change{since: []release{{14, 0}}}
	RegexEmptyTextIsNoEdge  = Change{since: []release{{14, 0}}}

	DedentEmptiesAnySpace        = Change{since: []release{{14, 0}}}
	WrapDropsSpaceBeforeLongWord = Change{since: []release{{13, 10}, {14, 1}}}

	DateErrorsNameValue        = Change{since: []release{{14, 0}}}
	ISOChecksWeekYear          = Change{since: []release{{12, 4}}}
	ISOTakesHour24             = Change{since: []release{{14, 0}}}
	ISOFractionNeedsSeconds    = Change{since: []release{{14, 0}}}
	ISOFractionNeedsDigits     = Change{since: []release{{13, 15}, {14, 7}}}
	ISOKeepsOffsetBelowASecond = Change{since: []release{{13, 16}, {14, 8}}} // the earliest that were tried
	ISOChecksOffsetFields      = Change{since: []release{{15, 0}}}
	StrftimeKnowsColonZ        = Change{since: []release{{12, 0}}}
	StrftimeTakesAnyText       = Change{since: []release{{12, 8}, {13, 1}}}
	StrftimePadsYear           = Change{since: []release{{14, 0}}}
	StrptimeChecksISOWeek      = Change{since: []release{{12, 0}}}
	StrptimeChecksISOFirst     = Change{since: []release{{11, 8}, {12, 2}}}
	StrptimeKnowsGNUForms      = Change{since: []release{{13, 6}}}
	StrptimeNamesStray         = Change{since: []release{{13, 4}}}
	StrptimeKnowsDateForms     = Change{since: []release{{15, 0}}}
	StrptimeTakesTypography    = Change{since: []release{{12, 8}, {13, 1}}}
	StrptimeNeedsYear          = Change{since: []release{{15, 0}}}

	URLSchemeStartsWithLetter = Change{since: []release{{11, 1}}}
	URLStripsLeadingSpace     = Change{since: []release{{11, 4}}, inDebian12: true}
	URLChecksBracketedHost    = Change{since: []release{{11, 4}}, inDebian12: true}
	URLChecksAroundBrackets   = Change{since: []release{{11, 12}, {12, 9}, {13, 2}}, inDebian12: true}
	URLTakesCapitalV          = Change{since: []release{{13, 15}, {14, 7}}}
	URLKnowsRTSPS             = Change{since: []release{{11, 5}}}
	URLKeepsLeadingSlashes    = Change{since: []release{{11, 10}, {12, 4}}}
	URLKeepsPathRelative      = Change{since: []release{{12, 6}}}
	URLJoinKeepsEmptyParts    = Change{since: []release{{14, 0}}}

	deepCRecursion = Change{since: []release{{12, 3}}}
)

// Made reports whether the release followed has the change.
func (c Change) Made() bool {
	if c.inDebian12 && following == debian12 {
		return true
	}
	for _, first := range c.since {
		if first.minor == following.minor {
			return following.patch >= first.patch
		}
	}
	return following.minor > c.since[len(c.since)-1].minor
}

// Minor is the series followed, from Oldest to Newest.
func Minor() int { return following.minor }

// UnicodeVersion is unicodedata.unidata_version.
func UnicodeVersion() string {
	return [...]string{11: "14.0.0", 12: "15.0.0", 13: "15.1.0", 14: "16.0.0", 15: "17.0.0"}[following.minor]
}

// MaxDepth is about how many containers may nest before RecursionError. Python's own figure is lower
// by the depth of its caller, and from 3.14 on it depends on the size of the C stack.
func MaxDepth() int {
	switch {
	case following.minor >= 14:
		return 50000
	case deepCRecursion.Made():
		return 10000
	case following.minor == 12:
		return 1500
	}
	return 1000
}

// Follow chooses the release. If it had to take another series, the notice says so.
func Follow(version string) (notice string, err error) {
	parts := regexp.MustCompile(`^(\d+)\.(\d+)(?:\.(\d+))?(?:(?:a|b|rc)\d+)?\+?$`).FindStringSubmatch(version)
	if parts == nil {
		return "", fmt.Errorf("python version: got %q, want one like 3.12 or 3.12.1", version)
	}
	major, minor, patch := number(parts[1]), number(parts[2]), number(parts[3])
	switch {
	case major == 3 && minor >= Oldest && minor <= Newest:
		following = release{minor, patch}
		return "", nil
	case major < 3 || major == 3 && minor < Oldest:
		following = release{Oldest, latest}
	default:
		following = release{Newest, latest}
	}
	return fmt.Sprintf("the port knows Python 3.%d to 3.%d, not %s: it follows 3.%d, so a finding may be a difference between Pythons",
		Oldest, Newest, version, following.minor), nil
}

func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return latest
	}
	return n
}
