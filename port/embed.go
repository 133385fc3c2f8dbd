// Package port carries the source of port/py, so that an installed diffrun can copy it into a user's project.
package port

import "embed"

// Py holds the folder py.
//
//go:embed py
var Py embed.FS
