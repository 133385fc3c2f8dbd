package main

import (
	"taidiff/port/internal/terminal"
	"taidiff/port/py"
)

func controlPath(env *py.Dict) any {
	if path := terminal.ControlPath(environment(env)); path != "" {
		return path
	}
	return nil
}
