package main

import (
	"taidiff/port/internal/mcp"
	"taidiff/port/internal/serve"
	"taidiff/port/py"
)

func init() {
	tables = append(tables, serve.Table{
		"mcp_entries": raising("TaiError", func(c *serve.Call) (any, error) { return mcp.Entries(c.Str("text")) }),
		"mcp_server": raising("TaiError", func(c *serve.Call) (any, error) {
			server, err := mcp.NewServer(c.Str("name"), c.Value("entry"))
			return py.NewDict("name", server.Name, "argv", server.Argv, "env", server.Env), err
		}),
		"expand_variables": raising("TaiError", func(c *serve.Call) (any, error) {
			s, env := c.Str("text"), map[string]string{}
			for name, value := range c.Dict("env").All() {
				env[name] = py.Str(value)
			}
			return mcp.ExpandVariables(s, env)
		}),
		"mcp_tool_text":   func(c *serve.Call) (any, error) { return mcp.ToolText(c.Value("tool")), nil },
		"mcp_result_text": func(c *serve.Call) (any, error) { return mcp.ResultText(c.Dict("result")), nil },
	})
}
