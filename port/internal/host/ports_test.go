package host

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAgentsThatRaceForAPortShareOneAndRetryAFailure(t *testing.T) {
	var wired, failed atomic.Int32
	port := Port[int32]{Name: "counter", Wire: func(*Host) (int32, error) {
		if attempt := wired.Add(1); attempt > 1 {
			return attempt, nil
		}
		return 0, errors.New("not yet")
	}}
	h := &Host{Ports: &Ports{}}
	var agents sync.WaitGroup
	for range 16 {
		agents.Go(func() {
			if service, err := port.Of(h); err != nil {
				failed.Add(1)
			} else if service != 2 {
				t.Errorf("got the service of attempt %d, want the second", service)
			}
		})
	}
	agents.Wait()
	if failed.Load() != 1 {
		t.Errorf("%d agents failed, want one", failed.Load())
	}
}
