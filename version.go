// Package taidiff holds the version that all programs of this repository share.
package taidiff

import (
	_ "embed" // for VERSION
	"strings"
)

//go:embed VERSION
var version string

// Version gives the version of the source, such as "1.2.3".
func Version() string { return strings.TrimSpace(version) }
