package py

import (
	"fmt"
	"regexp"
	"strconv"
)

// Everything that depends on the CPython release is decided in this file.

const oldestMinor, newestMinor = 11, 15

// latestPatch stands for the patch number of a version that names none.
const latestPatch = 1 << 30

type release struct{ minor, patch int }

var (
	following = release{oldestMinor, latestPatch}
	notice    string
)

var unicodeVersions = map[int]string{11: "14.0.0", 12: "15.0.0", 13: "15.1.0", 14: "16.0.0", 15: "17.0.0"}

// SetVersion chooses the CPython to follow, such as "3.12.1". "3.12" means its latest release, and
// the default is "3.11". A version outside 3.11 to 3.15 is replaced by the nearest, and
// [VersionNotice] then says so. Call it at start, before any other goroutine uses this package.
func SetVersion(version string) error {
	parts := regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:(?:a|b|rc)\d+)?\+?$`).FindStringSubmatch(version)
	if parts == nil {
		return fmt.Errorf("python version: got %q, want one like 3.12 or 3.12.1", version)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	patch, err := strconv.Atoi(parts[3])
	if err != nil {
		patch = latestPatch
	}
	following, notice = release{minor, patch}, ""
	switch {
	case major == 3 && minor >= oldestMinor && minor <= newestMinor:
		return nil
	case major < 3 || major == 3 && minor < oldestMinor:
		following = release{oldestMinor, 0}
	default:
		following = release{newestMinor, latestPatch}
	}
	notice = fmt.Sprintf("the port knows Python 3.%d to 3.%d, not %s: it follows 3.%d, so a finding may be a difference between Pythons",
		oldestMinor, newestMinor, version, following.minor)
	return nil
}

// VersionNotice is a sentence for the user if the version asked for is not the one followed, else "".
func VersionNotice() string { return notice }

// AtLeast reports whether the Python followed is 3.minor or later.
func AtLeast(minor int) bool { return following.minor >= minor }

// A Change is a change of behaviour in CPython. It lists, oldest first, the first release of each
// series that has it; every later series has it too.
type Change []release

// Made reports whether the Python followed has the change.
func (c Change) Made() bool {
	for _, first := range c {
		if first.minor == following.minor {
			return following.patch >= first.patch
		}
	}
	return following.minor > c[len(c)-1].minor
}

var (
	jsonNamesTrailingComma = Change{{13, 0}}
	jsonNamesBadFloat      = Change{{12, 0}}
	jsonEscapeMayEndText   = Change{{15, 0}}
)

// maxDepth is how many containers may nest before RecursionError.
func maxDepth() int {
	switch {
	case AtLeast(13):
		return 10000
	case AtLeast(12):
		return 1500
	}
	return 1000
}
