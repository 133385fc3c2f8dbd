//go:build reach

package main

import (
	"os"
	"path/filepath"
	"runtime/coverage"

	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

// reachFolder is set by the linker. `make mutate` builds this file, with -cover, to learn which cases execute which
// lines. No verdict is taken from such a worker.
var reachFolder string

// serve leaves Go's coverage counters in reachFolder, by function. Those of a conversation go into its
// home, as .reach, where `diffrun run --keep` files them with the case.
func serve(w worker.Worker) {
	current := "$start"
	switchTo := func(name string) {
		if name != current {
			record(filepath.Join(reachFolder, current))
			current = name
		}
	}
	for name, f := range w.Functions {
		w.Functions[name] = func(c *worker.Call) (any, error) {
			switchTo(name)
			if name == "$conversation" {
				home := text.Member[string](worker.Arg[*py.Dict](c, 0, "request"), "home")
				defer record(filepath.Join(home, ".reach"))
			}
			return f(c)
		}
	}
	defer switchTo("")
	w.Main()
}

// record fails where a script has ruined its home. A case with no counters is taken to reach every line.
func record(folder string) {
	_ = os.MkdirAll(folder, 0o755)
	_ = coverage.WriteMetaDir(folder)
	_ = coverage.WriteCountersDir(folder)
	_ = coverage.ClearCounters()
}
