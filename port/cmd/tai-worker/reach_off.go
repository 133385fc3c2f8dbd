//go:build !reach

package main

import "taidiff/port/internal/serve"

// serveStdio serves the table as it is. The build tag "reach" chooses the one in reach.go.
func serveStdio(table serve.Table) error { return serve.Stdio(table) }
