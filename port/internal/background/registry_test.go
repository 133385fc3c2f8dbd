package background_test

import (
	"context"
	"fmt"
	"testing"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/background"
	"taidiff/port/internal/host"
)

// A port outlives the sub-agent that first uses it, so it must not keep that one's quiet UI or clock.
func TestSharedPortsAreWiredWithTheFirstHost(t *testing.T) {
	first := &host.Host{Clock: host.SystemClock{}, IDs: host.RandomIDs{}, Ports: &host.Ports{}}
	defer first.Ports.Close()
	probe := host.Port[bool]{Name: "probe", Wire: func(h *host.Host) (bool, error) { return h == first, nil }}
	var run agent.Runner
	delegate := func(ctx context.Context, h *host.Host, id, task string) (string, error) {
		runtime, err := background.Runtime.Of(h)
		if err != nil {
			return "", err
		}
		child, err := runtime.Spawn(ctx, h, run, id, task)
		if err != nil {
			return "", err
		}
		sub, err := runtime.Poll(ctx, id, child, patience)
		return sub.Result, err
	}
	run = func(ctx context.Context, h *host.Host, id, task string) (string, error) {
		if task == "outer" {
			return delegate(ctx, h, id, "inner")
		}
		same, err := probe.Of(h)
		return fmt.Sprint(same), err
	}
	if got, err := delegate(t.Context(), first, agent.MainID, "outer"); got != "true" || err != nil {
		t.Errorf("got %q, %v; want the first host", got, err)
	}
}
