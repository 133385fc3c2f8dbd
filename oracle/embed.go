// Package oracle carries the Python sources, so that an installed diffrun needs no checkout.
package oracle

import "embed"

// Sources holds the built-in worker, the stand-in, its adapter and the data exporter.
//
//go:embed *.py all:taidiff_worker all:standin all:adapter
var Sources embed.FS
