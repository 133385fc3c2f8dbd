// Command tai-worker serves the port's functions to diffrun, by the protocol of docs/protocol.md.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	sqlite "modernc.org/sqlite/lib"

	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

const protocolVersion = "1"

// tables is what the worker serves. Each area's file appends to it in init, and may add flags there.
var tables = []serve.Table{{"$hello": hello}}

// serveStdio is replaced by reach.go.
var serveStdio = serve.Stdio

var pythonVersion = flag.String("python-version", "3.11", "the CPython `version` to follow, as X.Y or X.Y.Z")

func main() {
	debug.SetGCPercent(400) // Little lives long, so by default the collector would run every few hundred cases.
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "tai-worker:", err)
		os.Exit(2)
	}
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
	return serveStdio(tables...)
}

func hello(c *serve.Call) (any, error) {
	serve.Choice(c, "version", protocolVersion)
	versions := py.NewDict("sqlite", sqlite.SQLITE_VERSION)
	if notice := py.VersionNotice(); notice != "" {
		versions.Set("notice", notice)
	}
	return versions, nil
}
