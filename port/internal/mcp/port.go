package mcp

import (
	"context"
	"maps"
	"os"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// Port finds and starts the workspace's servers.
type Port struct {
	workspace string
	env       map[string]string
}

// NewPort gives servers the host's environment, less the model's key.
func NewPort(h *host.Host) (*Port, error) {
	env := maps.Clone(h.Env)
	delete(env, "OPENAI_API_KEY")
	return &Port{h.Workspace, env}, nil
}

// Entries reads .mcp.json afresh. Without one there are no servers.
func (p *Port) Entries() (*py.Dict, error) {
	path := posixpath.Join(p.workspace, ".mcp.json")
	if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
		return py.NewDict(), nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, ospath.Error(err, path)
	}
	decoded, err := py.Decode(content)
	if err != nil {
		return nil, err
	}
	return Entries(decoded)
}

// Start gives a session that is ready for requests. The caller closes it.
func (p *Port) Start(ctx context.Context, server Server, redactor func() text.Redactor) (_ *Client, err error) {
	argv := make([]string, len(server.Argv))
	for i, word := range server.Argv {
		if argv[i], err = ExpandVariables(word, p.env); err != nil {
			return nil, err
		}
	}
	env := []string{} // nil would mean this process's own
	for name, value := range p.env {
		env = append(env, name+"="+value)
	}
	for name, value := range server.Env.All() {
		expanded, err := ExpandVariables(value.(string), p.env)
		if err != nil {
			return nil, err
		}
		env = append(env, name+"="+expanded) // of two settings, exec keeps the later
	}
	connect := func(version string) (_ *Client, refused bool, _ error) {
		started, err := startProcess(argv, env, p.workspace, redactor)
		if err != nil {
			return nil, false, err
		}
		client := newClient(server, started, redactor)
		if refused, err := client.connect(ctx, version); err != nil {
			client.Close()
			return nil, refused, err
		}
		return client, false, nil
	}
	// The handshake is offered first, although the specification advises server/discover: many older servers meet
	// an unknown method with silence or a crash. If both fail, the first refusal is the one that gives the reason.
	client, refused, err := connect(handshakeVersion)
	if refused {
		if client, _, _ := connect(statelessVersion); client != nil {
			return client, nil
		}
	}
	return client, err
}
