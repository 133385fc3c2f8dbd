package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

func loadTools(_ context.Context, call *agent.Call, args agent.Args) (string, error) {
	var found []string
	for _, item := range text.Member[[]any](args.Dict, "names") {
		names := toolsCalled(py.Str(item))
		if len(names) == 0 {
			return "", fmt.Errorf("no tool or tag is named %s; not loaded:\n%s",
				py.Repr(item), agent.ToolCatalog(call.Agent.Loaded))
		}
		found = append(found, names...)
	}
	if len(found) == 0 {
		return "", errors.New("name at least one tool")
	}
	call.Agent.Load(found...)
	slices.Sort(found)
	return "Loaded: " + strings.Join(slices.Compact(found), ", "), nil
}

// toolsCalled gives the tool of this name, or else those with this tag.
func toolsCalled(wanted string) []string {
	names := agent.ToolNames()
	if slices.Contains(names, wanted) {
		return []string{wanted}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(agent.TagsOf(name), wanted) })
}

func catalogSection(*agent.Agent) (string, error) {
	return data.Prompt("CATALOG_PROMPT") + "\n" + agent.ToolCatalog(nil), nil
}
