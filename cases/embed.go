package cases

import "embed"

// Bundle holds the bundled pair's project file and what it names in this folder.
//
//go:embed diffrun.toml suites examples conversations
var Bundle embed.FS
