package main

import (
	"taidiff/port/internal/serve"
	"taidiff/port/internal/terminal"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

func init() {
	tables = append(tables, serve.Table{
		"strip_ansi":             serve.Text("text", text.StripANSI),
		"settle_line":            serve.Text("line", text.SettleLine),
		"clean_terminal_history": serve.Text("text", text.CleanTerminalHistory),
		"collapse_repeats":       func(c *serve.Call) (any, error) { return text.CollapseRepeats(c.Strs("lines")), nil },
		"grr_control_path":       controlPath,
		"grr_control_result":     raising("TaiError", func(c *serve.Call) (any, error) { return terminal.ControlResult(c.Str("line")) }),
	})
}

func controlPath(c *serve.Call) (any, error) {
	env := map[string]string{}
	for name, value := range c.Dict("env").All() {
		env[name] = py.Str(value)
	}
	if path := terminal.ControlPath(env); path != "" {
		return path, nil
	}
	return nil, nil
}
