package host

import (
	"context"
	"math"
	"time"
)

// Clock is the time that agents see. It counts whole microseconds, as the vault does.
type Clock interface {
	Now() time.Time
	// Sleep fails only if ctx ends first.
	Sleep(ctx context.Context, wait time.Duration) error
	// Branch gives the clock for an agent that runs beside this one's.
	Branch() Clock
}

// SystemClock is the real time.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now().Truncate(time.Microsecond) }

// Sleep implements Clock.
func (SystemClock) Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Branch implements Clock.
func (c SystemClock) Branch() Clock { return c }

// UnixSeconds gives a time as Python's time.time() does, which is how the vault stores it.
func UnixSeconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// FromUnixSeconds undoes UnixSeconds.
func FromUnixSeconds(seconds float64) time.Time { return time.UnixMicro(microseconds(seconds)) }

// Duration rounds seconds to the clock's step.
func Duration(seconds float64) time.Duration {
	return time.Duration(microseconds(seconds)) * time.Microsecond
}

func microseconds(seconds float64) int64 { return int64(math.RoundToEven(seconds * 1e6)) }
