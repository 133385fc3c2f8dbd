package main

import (
	"taidiff/port/internal/ops"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func init() {
	tables = append(tables, serve.Table{
		"bump_version": raising("TaiError", func(c *serve.Call) (any, error) {
			bump, err := ops.BumpVersion(c.Str("text"), c.Str("part"))
			return py.NewDict("old", bump.Old, "new", bump.New, "text", bump.Text), err
		}),
	})
}
