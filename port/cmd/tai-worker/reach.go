//go:build reach

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/coverage"

	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
)

// reachFolder is set by the linker. `make mutate` builds this file, with -cover, to learn which cases execute which
// lines. No verdict is taken from such a worker.
var reachFolder string

// serveStdio leaves Go's coverage counters in reachFolder, by function. Those of a conversation go into its
// home, as .reach, where `diffrun run --keep` files them with the case.
func serveStdio(table serve.Table) error {
	current := "$start"
	turnTo := func(name string) {
		if name != current {
			record(filepath.Join(reachFolder, current))
			current = name
		}
	}
	for name, f := range table {
		table[name] = func(c *serve.Call) (any, error) {
			turnTo(name)
			if name == "$conversation" {
				unread := *c
				defer record(filepath.Join(text.Member[string](unread.Dict("request"), "home"), ".reach"))
			}
			return f(c)
		}
	}
	defer turnTo("")
	return serve.Stdio(table)
}

// record fails where a script has ruined its home. A case with no counters is taken to reach every line.
func record(folder string) {
	_ = cmp.Or(os.MkdirAll(folder, 0o755), coverage.WriteMetaDir(folder), coverage.WriteCountersDir(folder), coverage.ClearCounters())
}
