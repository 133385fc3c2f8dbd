package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/py"
)

// Runner answers one prompt under an id, away from the user's own history, as a job or a sub-agent needs.
type Runner func(ctx context.Context, h *host.Host, id, prompt string) (string, error)

// Runners are what TAI_RUNNER can name. Add to it in init.
var Runners = map[string]Runner{"tai": runAgent}

// DefaultRunner answers with the runner that TAI_RUNNER names: by default a fresh agent, closed afterwards.
func DefaultRunner(ctx context.Context, h *host.Host, id, prompt string) (string, error) {
	name := cmp.Or(h.Env["TAI_RUNNER"], "tai")
	run := Runners[name]
	if run == nil {
		known := strings.Join(slices.Sorted(maps.Keys(Runners)), ", ")
		return "", fmt.Errorf("TAI_RUNNER must be one of %s, not %s", known, py.Repr(py.FSDecode(name)))
	}
	return run(ctx, h, id, prompt)
}

func runAgent(ctx context.Context, h *host.Host, id, prompt string) (string, error) {
	a, err := New(h, id)
	if err != nil {
		return "", err
	}
	defer a.Close()
	return a.Turn(ctx, prompt)
}
