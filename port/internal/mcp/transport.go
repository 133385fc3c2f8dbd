package mcp

import (
	"bufio"
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxLineBytes = 16 << 20

var (
	maxID       = big.NewInt(1 << 53)
	errOverflow = errors.New("line too long")
)

// transport carries the SDK's session to a process. The SDK's own would end the session at a line of junk,
// and its types lose key order, big integers and 1.0, and refuse content of a kind that they do not know. So
// this one reads each line as Python does and keeps the reply whole, and the SDK gets just what it acts on.
type transport struct {
	process *process
	lines   *bufio.Reader

	mu         sync.Mutex
	awaited    jsonrpc.ID
	reply      *py.Dict
	overflowed bool
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (t *transport) SessionID() string { return "" }

func (t *transport) Close() error { return t.process.stdout.Close() }

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		t.awaited = request.ID
		t.mu.Unlock()
	}
	t.process.send(append(line, '\n'))
	return nil
}

// Read gives the next ping or awaited reply. It refuses other requests, and drops notifications and junk.
func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		line, err := t.readLine()
		if err != nil {
			return nil, err
		}
		message, _ := text.LoadJSON(py.DecodeReplace(line))
		id, ok := idOf(message)
		if !ok {
			continue
		}
		switch method, isRequest := message.(*py.Dict).Get("method"); {
		case method == "ping":
			return &jsonrpc.Request{ID: id, Method: "ping"}, nil
		case isRequest:
			refusal := &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
			if err := t.Write(ctx, &jsonrpc.Response{ID: id, Error: refusal}); err != nil {
				return nil, err
			}
		case t.keep(id, message.(*py.Dict)):
			return &jsonrpc.Response{ID: id, Result: agreedVersion(message)}, nil
		}
	}
}

func (t *transport) keep(id jsonrpc.ID, reply *py.Dict) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id != t.awaited {
		return false
	}
	t.awaited, t.reply = jsonrpc.ID{}, reply
	return true
}

// take gives the reply to the latest request, once. Without one it says whether a long line is to blame.
func (t *transport) take() (reply *py.Dict, overflowed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	reply, t.reply = t.reply, nil
	return reply, t.overflowed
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
			t.mu.Lock()
			defer t.mu.Unlock()
			t.overflowed = true
			return nil, errOverflow
		case b == '\n':
			return line, nil
		}
		line = append(line, b)
	}
}

// idOf gives the id of a JSON-RPC request or reply.
func idOf(message any) (id jsonrpc.ID, ok bool) {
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

// agreedVersion is the result that the SDK sees. It goes on with its handshake only if this names a version.
func agreedVersion(reply any) []byte {
	version := str(text.Member[any](reply, "result"), "protocolVersion")
	if !slices.Contains(versions, version) {
		return []byte("{}")
	}
	return []byte(py.Dumps(py.NewDict("protocolVersion", version)))
}
