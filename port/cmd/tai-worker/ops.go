package main

import (
	"taidiff/port/internal/ops"
	"taidiff/port/py"
)

func bumpVersion(text, part string) (*py.Dict, error) {
	bump, err := ops.BumpVersion(text, part)
	return py.NewDict("old", bump.Old, "new", bump.New, "text", bump.Text), err
}
