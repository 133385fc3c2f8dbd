package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"math/big"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	maxLineBytes = 16 << 20
	// exactKey is where in a result's _meta the whole result passes through the SDK, as JSON text.
	exactKey = "tai/exact"
)

var (
	maxID       = big.NewInt(1 << 53)
	errLongLine = errors.New("line too long")
	errNoResult = errors.New("no result")
)

// refusalError is the message of a server's error reply.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// transport carries the SDK's session to a process. It differs from the SDK's own in two ways. It skips a line of
// junk, such as a server's greeting, where that one ends the session. And it keeps each result exact: see sdkResult.
type transport struct {
	process  *process
	lines    *bufio.Reader
	batch    []any // the messages of the latest line that are still to be read
	longLine atomic.Bool
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (t *transport) SessionID() string { return "" }

func (t *transport) Close() error { return t.process.stdout.Close() }

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		t.process.send(append(line, '\n'))
	}
	return err
}

// Read gives the next ping or reply, and drops notifications. It refuses other requests itself, since the SDK would
// answer one for roots although the client offers none.
func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.nextMessage()
		if err != nil {
			return nil, err
		}
		id, ok := idOf(message)
		if !ok {
			continue
		}
		method, isRequest := message.Get("method")
		if !isRequest {
			return response(id, message), nil
		}
		if method == "ping" {
			return &jsonrpc.Request{ID: id, Method: "ping"}, nil
		}
		refusal := &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
		if err := t.Write(ctx, &jsonrpc.Response{ID: id, Error: refusal}); err != nil {
			return nil, err
		}
	}
}

// nextMessage takes a batch apart. It gives nil for what is not a JSON object.
func (t *transport) nextMessage() (*py.Dict, error) {
	for len(t.batch) == 0 {
		line, err := t.readLine()
		if err != nil {
			return nil, err
		}
		value, _ := text.LoadJSON(py.DecodeReplace(line))
		t.batch = []any{value}
		if batch, ok := value.([]any); ok {
			t.batch = batch
		}
	}
	message, _ := t.batch[0].(*py.Dict)
	t.batch = t.batch[1:]
	return message, nil
}

// readLine goes by bytes, so that it gives up as soon as the limit is passed, even if the server then stops.
func (t *transport) readLine() ([]byte, error) {
	var line []byte
	for {
		b, err := t.lines.ReadByte()
		switch {
		case err != nil && len(line) == 0:
			return nil, err
		case err != nil:
			return line, nil //nolint:nilerr // the next call meets the error again
		case len(line) == maxLineBytes:
			t.longLine.Store(true)
			return nil, errLongLine
		case b == '\n':
			return line, nil
		}
		line = append(line, b)
	}
}

// idOf gives the id of a JSON-RPC request or reply.
func idOf(message *py.Dict) (id jsonrpc.ID, ok bool) {
	var err error
	switch key := text.Member[any](message, "id").(type) {
	case string:
		id, err = jsonrpc.MakeID(text.WellFormed(key))
	case *big.Int:
		if key.CmpAbs(maxID) <= 0 {
			id, err = jsonrpc.MakeID(float64(key.Int64()))
		}
	}
	return id, err == nil && id.IsValid() && str(message, "jsonrpc") == "2.0"
}

func response(id jsonrpc.ID, reply *py.Dict) *jsonrpc.Response {
	if refusal := text.Member[any](reply, "error"); refusal != nil {
		return &jsonrpc.Response{ID: id, Error: refusalError(str(refusal, "message"))}
	}
	result := text.Member[*py.Dict](reply, "result")
	if result == nil {
		return &jsonrpc.Response{ID: id, Error: errNoResult}
	}
	return &jsonrpc.Response{ID: id, Result: sdkResult(result)}
}

// sdkResult gives the SDK the fields that steer a session, and the whole result under exactKey. The SDK's types for
// tools and content would lose key order, big integers and 1.0, and would refuse a kind that they do not know.
func sdkResult(result *py.Dict) json.RawMessage {
	var supported []string
	for _, item := range text.Member[[]any](result, "supportedVersions") {
		if version, ok := item.(string); ok {
			supported = append(supported, version)
		}
	}
	fields := py.NewDict("_meta", py.NewDict(exactKey, py.Dumps(result)), "supportedVersions", supported)
	for _, key := range []string{"protocolVersion", "nextCursor", "resultType", "requestState"} {
		fields.Set(key, str(result, key))
	}
	return json.RawMessage(py.Dumps(fields))
}

// exactResult gives a result as the server sent it.
func exactResult(result sdk.Result) *py.Dict {
	source, _ := result.GetMeta()[exactKey].(string)
	value, _ := py.Loads(source) // sdkResult wrote it.
	exact, _ := value.(*py.Dict)
	return exact
}
