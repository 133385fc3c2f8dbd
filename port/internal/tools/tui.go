package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/terminal"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const defaultTUISeconds = 10

func tuiControl(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	timeout, err := call.Host.Setting("TAI_TUI_TIMEOUT", defaultTUISeconds)
	if err != nil {
		return "", err
	}
	path := terminal.ControlPath(call.Host.Env)
	if path == "" {
		return "", errors.New("no TUI is known; the user can set GRR_CONTROL to its socket")
	}
	method, params := args.Str("method"), cmp.Or(text.Member[*py.Dict](args.Dict, "params"), py.NewDict())
	redact := call.Agent.Store.Redact
	action := fmt.Sprintf("calling %s of the TUI with %s", py.Repr(redact(method)), py.Dumps(text.MapStrings(params, redact)))
	if err := call.Host.Approval.Require(ctx, action); err != nil {
		return "", err
	}
	result, err := terminal.ControlCall(ctx, posixpath.Join(call.Host.Workspace, path), method, params, timeout)
	if err != nil {
		return "", err
	}
	return spillResult(call, terminal.AsText(result))
}
