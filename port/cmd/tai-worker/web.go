package main

import (
	"taidiff/port/internal/text"
	"taidiff/port/py/worker"
)

func normalizeURL(c *worker.Call) (any, error) {
	return text.NormalizeURL(worker.Arg[string](c, 0, "url"), worker.Opt(c, 1, "base", ""))
}

func htmlToText(c *worker.Call) (any, error) {
	return text.HTMLToText(worker.Arg[string](c, 0, "source"), worker.Opt(c, 1, "base", "")), nil
}
