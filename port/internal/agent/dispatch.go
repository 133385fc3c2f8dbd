package agent

import (
	"context"
	"errors"
	"fmt"

	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Tools runs an agent's tool calls.
type Tools struct{ agent *Agent }

// Dispatch gives the result for the model, having written the audit row. A tool's failure is a result;
// the error is that of the vault, or the end of ctx.
func (t Tools) Dispatch(ctx context.Context, request llm.ToolCall, step int) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	outcome := "ok"
	result, err := t.run(ctx, request, step)
	if err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		outcome, result = "error", "error: "+err.Error()
		if _, ok := errors.AsType[host.Denied](err); ok {
			outcome = "denied"
		}
	}
	_, err = t.agent.Store.AddAudit(request.ID, request.Name, request.Arguments, outcome, result)
	return result, err
}

func (t Tools) run(ctx context.Context, request llm.ToolCall, step int) (string, error) {
	function := findFunction(request.Name)
	if function == nil {
		return "", fmt.Errorf("unknown tool %s", py.Repr(request.Name))
	}
	args, err := CheckArguments(text.Member[any](function, "parameters"), request.Arguments)
	if err != nil {
		return "", err
	}
	handler := t.agent.Features.Handlers[request.Name]
	if handler == nil {
		return "", fmt.Errorf("tool %s has a schema but is not ported", py.Repr(request.Name))
	}
	t.agent.Host.UI.Note("tool: " + request.Name)
	return handler(ctx, &Call{Agent: t.agent, Host: t.agent.Host, ID: request.ID, Step: step}, args)
}

func findFunction(name string) *py.Dict {
	for _, schema := range data.ToolSchemas() {
		if function := text.Member[*py.Dict](schema, "function"); text.Member[any](function, "name") == name {
			return function
		}
	}
	return nil
}
