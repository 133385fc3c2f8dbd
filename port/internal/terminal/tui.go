package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const (
	controlFormat = 1
	maxPathBytes  = 103
	maxReplyBytes = 1 << 20
)

// ControlPath gives the control socket of the text user interface, or "" if the environment names none.
func ControlPath(env map[string]string) string {
	switch {
	case env["GRR_CONTROL"] != "":
		return env["GRR_CONTROL"]
	case strings.HasPrefix(env["XDG_RUNTIME_DIR"], "/"):
		return posixpath.Join(env["XDG_RUNTIME_DIR"], "grr/control.sock")
	case strings.HasPrefix(env["HOME"], "/"):
		return posixpath.Join(env["HOME"], ".grr/control.sock")
	}
	return ""
}

// ControlCall makes one call on a connection of its own, within timeout real seconds in all.
// docs/tai/terminal.md has the protocol.
func ControlCall(ctx context.Context, path, method string, params *py.Dict, timeout int) (any, error) {
	if len(path) > maxPathBytes {
		return nil, fmt.Errorf("the path of a socket has at most %d bytes, and %s has more", maxPathBytes, ospath.Repr(path))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout)*time.Second,
		fmt.Errorf("the TUI did not reply in %d s", timeout))
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, fmt.Errorf("no TUI listens at %s: %w", ospath.Repr(path), py.OSError(err))
	}
	defer connection.Close()
	context.AfterFunc(ctx, func() { connection.Close() })
	var line []byte
	request := py.NewDict("format", controlFormat, "method", method, "params", params)
	if _, err = fmt.Fprintln(connection, py.Dumps(request)); err == nil {
		line, err = bufio.NewReader(io.LimitReader(connection, maxReplyBytes)).ReadBytes('\n')
	}
	switch {
	case err == nil:
		return ControlResult(py.DecodeReplace(line[:len(line)-1]))
	case len(line) == maxReplyBytes:
		return nil, fmt.Errorf("the TUI's reply is longer than %d bytes", maxReplyBytes)
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, errors.New("the TUI hung up before it had replied")
}

// ControlResult gives the result in a reply, or its error.
func ControlResult(line string) (any, error) {
	value, err := text.LoadJSON(line)
	if err != nil {
		return nil, fmt.Errorf("the TUI's reply is not JSON: %w", err)
	}
	reply, ok := value.(*py.Dict)
	if !ok {
		return nil, errors.New("the TUI's reply is not an object")
	}
	if version, given := reply.Get("format"); given && py.Dumps(version) != strconv.Itoa(controlFormat) {
		return nil, fmt.Errorf("the TUI speaks format %s, and this tai knows only %d", py.Dumps(version), controlFormat)
	}
	if refusal, _ := reply.Get("error"); refusal != nil {
		return nil, fmt.Errorf("the TUI refused: %s", AsText(refusal))
	}
	result, given := reply.Get("result")
	if !given {
		return nil, errors.New("the TUI's reply has neither result nor error")
	}
	return result, nil
}

// AsText gives a string as it is, and any other JSON value as JSON.
func AsText(value any) string {
	shown, ok := value.(string)
	if !ok {
		shown, _ = py.Encoder{Unicode: true}.Dumps(value) // what was loaded can be dumped
	}
	return text.WellFormed(shown)
}
