package main

import (
	"taidiff/port/internal/ops"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func bumpVersion(c *serve.Call) (any, error) {
	bump, err := ops.BumpVersion(c.Str("text"), c.Str("part"))
	return py.NewDict("old", bump.Old, "new", bump.New, "text", bump.Text), err
}
