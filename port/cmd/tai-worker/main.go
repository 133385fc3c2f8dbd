// Command tai-worker serves the port's functions to diffrun, by the protocol of docs/protocol.md.
package main

import (
	"flag"
	"runtime/debug"

	sqlite "modernc.org/sqlite/lib"

	"taidiff/port/internal/data"
	"taidiff/port/py/worker"
)

func main() {
	debug.SetGCPercent(400) // Little lives long, so by default the collector would run every few hundred cases.
	flag.Func("data", "a `folder` made by export_data.py, whose names replace the embedded ones; may be empty", loadData)
	serve(newWorker())
}

func newWorker() worker.Worker {
	return worker.Worker{
		Functions:  functions,
		Versions:   map[string]string{"sqlite": sqlite.SQLITE_VERSION},
		StrictText: true,
	}
}

func loadData(folder string) error {
	if folder == "" {
		return nil
	}
	return data.Load(folder)
}
