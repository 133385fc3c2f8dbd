package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/mcp"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

var mcpPort = host.Port[*mcp.Port]{Name: "mcp", Wire: mcp.NewPort}

// mcpClients are the servers that one agent has started.
type mcpClients struct{ byName map[string]*mcp.Client }

func mcpList(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	if !args.Has("server") {
		return mcpServers(call)
	}
	client, err := mcpClient(ctx, call, args.Str("server"))
	if err != nil {
		return "", err
	}
	tools, err := client.ListTools(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, tool := range tools {
		lines = append(lines, mcp.ToolText(tool))
	}
	return spillResult(call, cmp.Or(strings.Join(lines, "\n"), "[no tools]"))
}

func mcpServers(call *agent.Call) (string, error) {
	port, err := mcpPort.Of(call.Host)
	if err != nil {
		return "", err
	}
	entries, err := port.Entries()
	var lines []string
	for name, entry := range entries.All() {
		if server, err := mcp.NewServer(name, entry); err != nil {
			lines = append(lines, fmt.Sprintf("%s: [%v]", name, err))
		} else {
			lines = append(lines, name+": "+server.CommandLine())
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "[no MCP servers in .mcp.json]"), err
}

func mcpCall(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	arguments, err := py.Encoder{RefuseNaN: true}.Dumps(cmp.Or(text.Member[*py.Dict](args.Dict, "arguments"), py.NewDict()))
	if err != nil {
		return "", errors.New("argument 'arguments' must hold only finite numbers")
	}
	client, err := mcpClient(ctx, call, args.Str("server"))
	if err != nil {
		return "", err
	}
	result, err := client.CallTool(ctx, args.Str("tool"), arguments, args.Int("timeout", mcp.DefaultTimeout))
	if err != nil {
		return "", err
	}
	shown, err := spillResult(call, mcp.ResultText(result))
	if err == nil && text.Member[bool](result, "isError") {
		return "", errors.New(shown)
	}
	return shown, err
}

// mcpClient gives the agent's running server, which ends with the agent. One that has ended, or whose entry
// has changed, needs approval anew.
func mcpClient(ctx context.Context, call *agent.Call, name string) (*mcp.Client, error) {
	port, err := mcpPort.Of(call.Host)
	if err != nil {
		return nil, err
	}
	entries, err := port.Entries()
	if err != nil {
		return nil, err
	}
	entry, ok := entries.Get(name)
	if !ok {
		return nil, fmt.Errorf("no MCP server %s in .mcp.json; known: %s",
			py.Repr(name), cmp.Or(strings.Join(entries.Keys(), ", "), "none"))
	}
	server, err := mcp.NewServer(name, entry)
	if err != nil {
		return nil, err
	}
	clients := agent.State[mcpClients](call.Agent)
	running := clients.byName[name]
	if running != nil && !running.Closed && running.Server.CommandLine() == server.CommandLine() {
		return running, nil
	}
	action := fmt.Sprintf("starting MCP server %s as %s and using its tools", py.Repr(name), py.Repr(server.CommandLine()))
	if err := call.Host.Approval.Require(ctx, action); err != nil {
		return nil, err
	}
	if running != nil {
		running.Close()
	}
	client, err := port.Start(ctx, server, call.Agent.Store.Redactor)
	if err != nil {
		return nil, err
	}
	if clients.byName == nil {
		clients.byName = map[string]*mcp.Client{}
	}
	clients.byName[name] = client
	call.Agent.OnClose(func() { client.Close() })
	return client, nil
}
