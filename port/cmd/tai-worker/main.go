// Command tai-worker serves the port's functions to diffrun, by the protocol of docs/protocol.md.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	sqlite "modernc.org/sqlite/lib"

	"taidiff/port/internal/data"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

const protocolVersion = "1"

var pythonVersion = flag.String("python-version", "3.11", "the CPython `version` to follow, as X.Y or X.Y.Z")

func main() {
	debug.SetGCPercent(400) // Little lives long, so by default the collector would run every few hundred cases.
	flag.Func("data", "a `folder` made by export_data.py, whose names replace the embedded ones; may be empty", loadData)
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "tai-worker:", err)
		os.Exit(2)
	}
}

func loadData(folder string) error {
	if folder == "" {
		return nil
	}
	return data.Load(folder)
}

func run() error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: requests come on standard input", flag.Arg(0))
	}
	if err := py.SetVersion(*pythonVersion); err != nil {
		return err
	}
	if notice := py.VersionNotice(); notice != "" {
		fmt.Fprintln(os.Stderr, "tai-worker:", notice)
	}
	return serveStdio(functions)
}

func hello(c *serve.Call) (any, error) {
	serve.Choice(c, "version", protocolVersion)
	versions := py.NewDict("sqlite", sqlite.SQLITE_VERSION)
	if notice := py.VersionNotice(); notice != "" {
		versions.Set("notice", notice)
	}
	return versions, nil
}
