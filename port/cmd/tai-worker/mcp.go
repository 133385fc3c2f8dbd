package main

import (
	"taidiff/port/internal/mcp"
	"taidiff/port/py"
)

func mcpServer(name string, entry any) (*py.Dict, error) {
	server, err := mcp.NewServer(name, entry)
	return py.NewDict("name", server.Name, "argv", server.Argv, "env", server.Env), err
}

func expandVariables(text string, env *py.Dict) (string, error) {
	return mcp.ExpandVariables(text, environment(env))
}
