package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/py"
)

const (
	defaultShellTimeout = 120
	maxStreamBytes      = 64 << 10
	timedOutCode        = 124
)

var shellPort = host.Port[*host.Shell]{Name: "shell", Wire: host.NewShell}

func init() { agent.Register("shell", shell) }

// streamHead keeps the start of a stream and counts the rest.
type streamHead struct {
	kept  []byte
	total int
}

func (h *streamHead) Write(piece []byte) (int, error) {
	h.kept = append(h.kept, piece[:min(len(piece), maxStreamBytes-len(h.kept))]...)
	h.total += len(piece)
	return len(piece), nil
}

func (h *streamHead) text() string {
	kept := py.DecodeReplace(h.kept)
	if h.total > maxStreamBytes {
		return addLine(kept, fmt.Sprintf("[cut at %d of %d bytes]", maxStreamBytes, h.total))
	}
	return kept
}

func shell(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	command, timeout := args.Str("command"), args.Int("timeout", defaultShellTimeout)
	if strings.Contains(command, "\x00") {
		return "", errors.New("a command cannot hold a NUL character")
	}
	port, err := shellPort.Of(call.Host)
	if err != nil {
		return "", err
	}
	if err := call.Host.Approval.Require(ctx, "running "+py.Repr(command)); err != nil {
		return "", err
	}
	var stdout, stderr streamHead
	code, err := port.Run(ctx, command, time.Duration(timeout)*time.Second, &stdout, &stderr)
	timedOut := errors.Is(err, host.ErrTimedOut)
	if timedOut {
		code = timedOutCode
	} else if err != nil {
		return "", err
	}
	result := fmt.Sprintf("Exit code: %d\n%s", code, stdout.text())
	if stderr.total > 0 {
		result = addLine(result, "--- stderr ---\n"+stderr.text())
	}
	if timedOut {
		result = addLine(result, fmt.Sprintf("[killed after %d s]", timeout))
	}
	return result, nil
}

func addLine(before, line string) string { return strings.TrimSuffix(before, "\n") + "\n" + line }
