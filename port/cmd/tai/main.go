// Command tai is the Go agent. docs/agent.md is its manual.
package main

import (
	"os"

	"taidiff/port/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
