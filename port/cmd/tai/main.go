// Command tai is the Go agent. docs/tai/agent.md is its manual.
package main

import (
	"os"

	"taidiff/port/internal/cli"
	"taidiff/port/internal/style"
)

func main() {
	styles := cli.Styles{Markdown: &style.Glow{}, Output: style.Output, Diff: style.Diff, Spin: style.SpinSoon}
	os.Exit(cli.Main(os.Args[1:], styles))
}
