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

const maxPages = 100

// versions of the protocol, the preferred one first.
var versions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// Client is a session with one server, for one request at a time.
type Client struct {
	Server Server
	Closed bool

	veil      func() text.Veil
	process   *process
	transport *transport
	session   *sdk.ClientSession
}

func newClient(server Server, p *process, veil func() text.Veil) *Client {
	return &Client{Server: server, veil: veil, process: p, transport: &transport{process: p, lines: bufio.NewReader(p.stdout)}}
}

func (c *Client) initialize(ctx context.Context) error {
	client := sdk.NewClient(&sdk.Implementation{Name: "tai", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	result, err := c.request(ctx, "initialize", DefaultTimeout, func(ctx context.Context) (err error) {
		c.session, err = client.Connect(ctx, c.transport, &sdk.ClientSessionOptions{ProtocolVersion: versions[0]})
		return err
	})
	if err != nil {
		return err
	}
	if version := str(result, "protocolVersion"); !slices.Contains(versions, version) {
		return c.Server.failure("speaks the unsupported protocol version %s", py.Repr(version))
	}
	if c.session == nil { // it ended between its reply and the end of the handshake
		return c.ended()
	}
	return nil
}

// ListTools gives the items of every page as the server sent them.
func (c *Client) ListTools(ctx context.Context) ([]any, error) {
	var tools []any
	cursor := ""
	for range maxPages {
		page, err := c.request(ctx, "tools/list", DefaultTimeout, func(ctx context.Context) error {
			_, err := c.session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
			return err
		})
		if err != nil {
			return nil, err
		}
		items, ok := text.Member[any](page, "tools").([]any)
		if !ok {
			return nil, c.Server.failure("sent no list of tools")
		}
		tools = append(tools, items...)
		if cursor = str(page, "nextCursor"); cursor == "" {
			return tools, nil
		}
	}
	return nil, c.Server.failure("lists more than %d pages of tools", maxPages)
}

// CallTool sends arguments, which is JSON text, with its order and numbers as they are.
func (c *Client) CallTool(ctx context.Context, name, arguments string, timeout int) (*py.Dict, error) {
	return c.request(ctx, "tools/call", timeout, func(ctx context.Context) error {
		_, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		return err
	})
}

// Close ends the server and all that it started. It may be called again.
func (c *Client) Close() (code int, said string) {
	c.Closed = true
	code, said = c.process.stop()
	if c.session != nil {
		_ = c.session.Close() // how the server ended is known already
	}
	return code, said
}

// request has the SDK send one request, and gives the result that the transport kept.
func (c *Client) request(ctx context.Context, method string, timeout int, send func(context.Context) error) (*py.Dict, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout)*time.Second)
	defer cancel()
	err := send(ctx)
	reply, overflowed := c.transport.take()
	switch {
	case reply != nil:
		return c.resultOf(reply, method)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return nil, c.abandon("did not answer in %d s", timeout)
	case overflowed:
		return nil, c.abandon("sent a line longer than %d bytes", maxLineBytes)
	}
	return nil, c.ended()
}

func (c *Client) resultOf(reply *py.Dict, method string) (*py.Dict, error) {
	if refusal := text.Member[any](reply, "error"); refusal != nil {
		return nil, c.Server.failure("refused %s: %s", method, cmp.Or(cut(c.veil().Hide(str(refusal, "message"))), "no reason given"))
	}
	result := text.Member[*py.Dict](reply, "result")
	if result == nil {
		return nil, c.Server.failure("sent no result for %s", method)
	}
	return result, nil
}

func (c *Client) ended() error {
	code, said := c.Close()
	if said != "" {
		said = ": " + said
	}
	return c.Server.failure("ended with code %d%s", code, said)
}

func (c *Client) abandon(why string, limit int) error {
	c.process.signal(os.Kill)
	c.Close()
	return c.Server.failure(why+", and was stopped", limit)
}
