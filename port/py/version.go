package py

import "taidiff/port/py/internal/cpython"

var versionNotice string

// SetVersion chooses the CPython to follow, such as "3.12.1". "3.12" means its latest release, and
// the default is "3.11". A version outside 3.11 to 3.15 is replaced by the nearest, and
// [VersionNotice] then says so. Call it at start, before any other goroutine uses this package.
func SetVersion(version string) (err error) {
	versionNotice, err = cpython.Follow(version)
	return err
}

// VersionNotice is a sentence for the user if the version asked for is not the one followed, else "".
func VersionNotice() string { return versionNotice }

// AtLeast reports whether the Python followed is 3.minor or later.
func AtLeast(minor int) bool { return cpython.Minor() >= minor }
