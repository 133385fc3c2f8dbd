//go:build !reach

package main

import "taidiff/port/py/worker"

// serve runs the worker as it is. The build tag "reach" chooses the one in reach.go.
func serve(w worker.Worker) { w.Main() }
