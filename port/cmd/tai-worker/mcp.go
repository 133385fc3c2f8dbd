package main

import (
	"taidiff/port/internal/mcp"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func mcpEntries(c *serve.Call) (any, error) {
	return mcp.Entries(c.Str("text"))
}

func mcpServer(c *serve.Call) (any, error) {
	server, err := mcp.NewServer(c.Str("name"), c.Value("entry"))
	return py.NewDict("name", server.Name, "argv", server.Argv, "env", server.Env), err
}

func expandVariables(c *serve.Call) (any, error) {
	return mcp.ExpandVariables(c.Str("text"), environment(c.Dict("env")))
}

func mcpToolText(c *serve.Call) (any, error) {
	return mcp.ToolText(c.Value("tool")), nil
}

func mcpResultText(c *serve.Call) (any, error) {
	return mcp.ResultText(c.Dict("result")), nil
}
