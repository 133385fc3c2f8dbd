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

const ownRunner = "tai"

// Run answers with the runner that TAI_RUNNER names: by default a fresh agent, closed afterwards.
func (f *Features) Run(ctx context.Context, h *host.Host, id, prompt string) (string, error) {
	name := cmp.Or(h.Env["TAI_RUNNER"], ownRunner)
	if run := f.Runners[name]; run != nil {
		return run(ctx, h, id, prompt)
	}
	if name != ownRunner {
		known := append(slices.Collect(maps.Keys(f.Runners)), ownRunner)
		slices.Sort(known)
		return "", fmt.Errorf("TAI_RUNNER must be one of %s, not %s", strings.Join(known, ", "), py.Repr(py.FSDecode(name)))
	}
	a, err := New(h, id, f)
	if err != nil {
		return "", err
	}
	defer a.Close()
	return a.Turn(ctx, prompt)
}
