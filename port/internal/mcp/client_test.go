package mcp

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// TestAgainstTheSDKsServer holds the client to a server that we did not write, in each version of the protocol.
// The test's own program is that server.
func TestAgainstTheSDKsServer(t *testing.T) {
	if version := os.Getenv("SERVER_VERSION"); version != "" {
		serve(t, version)
		return
	}
	for _, version := range versions {
		port, err := NewPort(&host.Host{Workspace: ".", Env: map[string]string{"SERVER_VERSION": version}})
		if err != nil {
			t.Fatal(err)
		}
		server := Server{Name: version, Argv: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}}
		client, err := port.Start(t.Context(), server, func() text.Redactor { return text.Redactor{} })
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		if agreed := client.session.InitializeResult().ProtocolVersion; agreed != version {
			t.Errorf("agreed on %s with a server of %s", agreed, version)
		}
		tools, err := client.ListTools(t.Context())
		if err != nil || len(tools) != 2 {
			t.Errorf("%s: listed %s, %v", version, py.Dumps(tools), err)
		}
		const arguments = `{"z":1.0,"a":18446744073709551617}`
		result, err := client.CallTool(t.Context(), "echo", arguments, DefaultTimeout)
		if err != nil || ResultText(result) != arguments {
			t.Errorf("%s: got %s, %v", version, ResultText(result), err)
		}
		_, err = client.CallTool(t.Context(), "absent", "{}", DefaultTimeout)
		if err == nil || !strings.Contains(err.Error(), "refused tools/call") || client.Closed {
			t.Errorf("%s: an unknown tool gave %v", version, err)
		}
	}
}

func serve(t *testing.T, version string) {
	t.Helper()
	options := &sdk.ServerOptions{PageSize: 1, SupportedProtocolVersions: []string{version}}
	server := sdk.NewServer(&sdk.Implementation{Name: "echo", Version: "1"}, options)
	// By itself the SDK's server accepts the handshake even if it is told to speak only the stateless version.
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == "initialize" && version == statelessVersion {
				return nil, errors.New("no handshake")
			}
			return next(ctx, method, request)
		}
	})
	echo := func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(request.Params.Arguments)}}}, nil
	}
	for _, name := range []string{"echo", "echo2"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, echo)
	}
	if err := server.Run(t.Context(), &sdk.StdioTransport{}); err != nil {
		t.Error(err)
	}
}
