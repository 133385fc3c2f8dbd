package ops

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"taidiff/port/py"
)

const numberPattern = `(0|[1-9][0-9]{0,8})`

var versionLine = regexp.MustCompile(`(?m)^[ \t]*(?:"?(?:version|Version|VERSION|__version__)"?[ \t]*[:=][ \t]*["']?)?v?` +
	numberPattern + `\.` + numberPattern + `\.` + numberPattern + `["']?,?[ \t\r]*(?:#.*)?$`)

var ownTable = regexp.MustCompile(`(?m)^\[(?:project|tool\.poetry|package|workspace\.package)\].*(?:\n(?:[^\[\n].*)?$)*`)

// Bump is a change of version, and the whole text of the file after it.
type Bump struct{ Old, New, Text string }

// BumpVersion raises one part of the first version that has a line to itself, and zeroes the parts after it.
// In TOML that has a table for the project itself, no other table counts.
func BumpVersion(text, part string) (Bump, error) {
	at := findVersion(text)
	if at == nil {
		return Bump{}, errors.New(`the file has no line such as 1.2.3 or version = "1.2.3"`)
	}
	number := func(group int) int {
		n, _ := strconv.Atoi(text[at[2*group]:at[2*group+1]]) // at most nine digits
		return n
	}
	var next string
	switch major, minor, patch := number(1), number(2), number(3); part {
	case "major":
		next = fmt.Sprintf("%d.0.0", major+1)
	case "minor":
		next = fmt.Sprintf("%d.%d.0", major, minor+1)
	case "patch":
		next = fmt.Sprintf("%d.%d.%d", major, minor, patch+1)
	default:
		return Bump{}, fmt.Errorf("a version has no part %s", py.Repr(part))
	}
	start, end := at[2], at[7]
	return Bump{text[start:end], next, text[:start] + next + text[end:]}, nil
}

// findVersion gives the offsets in text of the version's line and its three numbers, or nil.
func findVersion(text string) []int {
	spans := ownTable.FindAllStringIndex(text, -1)
	if spans == nil {
		spans = [][]int{{0, len(text)}}
	}
	for _, span := range spans {
		if at := versionLine.FindStringSubmatchIndex(text[span[0]:span[1]]); at != nil {
			for i := range at {
				at[i] += span[0]
			}
			return at
		}
	}
	return nil
}
