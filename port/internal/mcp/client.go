package mcp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// DefaultTimeout is how many real seconds a server has for a reply.
const DefaultTimeout = 120

const (
	maxPages  = 100
	maxRounds = 10

	// statelessVersion is the current version of the protocol, which has no handshake.
	statelessVersion = "2026-07-28"
	// handshakeVersion is the last one that has.
	handshakeVersion = "2025-11-25"
)

var versions = []string{statelessVersion, handshakeVersion, "2025-06-18", "2025-03-26", "2024-11-05"}

// versionError is a version that a server chose and the client does not speak.
type versionError string

func (e versionError) Error() string {
	return "speaks the unsupported protocol version " + py.Repr(string(e))
}

// Client is a session with one server, for one request at a time.
type Client struct {
	Server Server
	Closed bool

	redactor  func() text.Redactor
	process   *process
	transport *transport
	session   *sdk.ClientSession
}

func newClient(server Server, p *process, redactor func() text.Redactor) *Client {
	lines := bufio.NewReader(p.stdout)
	return &Client{Server: server, redactor: redactor, process: p, transport: &transport{process: p, lines: lines}}
}

// connect has the SDK agree on a version, and also reports whether the server refused initialize. Offered the
// stateless version, the SDK asks server/discover first, and sends initialize only if that does not name it.
func (c *Client) connect(ctx context.Context, version string) (refused bool, err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "tai", Version: "1"}, &sdk.ClientOptions{
		Capabilities:   &sdk.ClientCapabilities{},
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}, // It would answer a request for roots.
	})
	client.AddSendingMiddleware(checkVersion)
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout*time.Second)
	defer cancel()
	c.session, err = client.Connect(ctx, c.transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		return false, nil
	}
	_, refused = errors.AsType[refusalError](err)
	return refused, c.explain(err, "initialize", DefaultTimeout)
}

// checkVersion comes before the SDK's own check, whose error does not give the version to its caller.
func checkVersion(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if agreed, ok := result.(*sdk.InitializeResult); ok && !slices.Contains(versions, agreed.ProtocolVersion) {
			return nil, versionError(agreed.ProtocolVersion)
		}
		return result, err
	}
}

// ListTools gives the items of every page as the server sent them.
func (c *Client) ListTools(ctx context.Context) ([]any, error) {
	var tools []any
	params := &sdk.ListToolsParams{}
	for range maxPages {
		page, err := within(ctx, DefaultTimeout, c.session.ListTools, params)
		if err != nil {
			return nil, c.explain(err, "tools/list", DefaultTimeout)
		}
		items, ok := text.Member[any](exactResult(page), "tools").([]any)
		if !ok {
			return nil, c.Server.failure("sent no list of tools")
		}
		tools = append(tools, items...)
		if page.NextCursor == "" {
			return tools, nil
		}
		params = &sdk.ListToolsParams{Cursor: page.NextCursor}
	}
	return nil, c.Server.failure("lists more than %d pages of tools", maxPages)
}

// CallTool sends arguments, which is JSON text, with its order and numbers as they are. A server that has not
// finished may ask for the call again, with a state of its own.
func (c *Client) CallTool(ctx context.Context, name, arguments string, timeout int) (*py.Dict, error) {
	state := ""
	for range maxRounds {
		params := &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments), RequestState: state}
		result, err := within(ctx, timeout, c.session.CallTool, params)
		if err != nil {
			return nil, c.explain(err, "tools/call", timeout)
		}
		exact := exactResult(result)
		if !result.NeedsInput() {
			return exact, nil
		}
		if text.Member[*py.Dict](exact, "inputRequests").Len() > 0 {
			return nil, c.Server.failure("asks for input, which tai cannot give")
		}
		state = result.RequestState
	}
	return nil, c.Server.failure("did not finish in %d rounds", maxRounds)
}

// Close ends the server and all that it started. It gives the exit code and the end of stderr, and may be called again.
func (c *Client) Close() (code int, stderr string) {
	c.Closed = true
	code, stderr = c.process.stop()
	if c.session != nil {
		_ = c.session.Close() // How the server ended is known already.
	}
	return code, stderr
}

// within sends one request with a time limit in seconds.
func within[P, R any](ctx context.Context, seconds int, send func(context.Context, P) (R, error), params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	return send(ctx, params)
}

// explain words a failed request for the model. Unless the server replied, it also ends the server.
func (c *Client) explain(err error, method string, timeout int) error {
	if refusal, ok := errors.AsType[refusalError](err); ok {
		reason := cmp.Or(cut(c.redactor().Hide(string(refusal))), "no reason given")
		return c.Server.failure("refused %s: %s", method, reason)
	}
	if version, ok := errors.AsType[versionError](err); ok {
		return c.Server.failure("%v", version)
	}
	switch {
	case errors.Is(err, errNoResult):
		return c.Server.failure("sent no result for %s", method)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return c.kill("did not answer in %d s", timeout)
	case c.transport.longLine.Load():
		return c.kill("sent a line longer than %d bytes", maxLineBytes)
	}
	code, stderr := c.Close()
	if stderr != "" {
		stderr = ": " + stderr
	}
	return c.Server.failure("ended with code %d%s", code, stderr)
}

func (c *Client) kill(why string, limit int) error {
	c.process.signal(os.Kill)
	c.Close()
	return c.Server.failure(why+", and was stopped", limit)
}
