package datetime

// What CPython can be asked directly is tested by the datetime suites and examples. This file has the rest.

import (
	"errors"
	"testing"
	"time"

	"taidiff/port/py"
)

func TestANaiveTimestampReadsTheLocalClock(t *testing.T) {
	local := time.Local
	t.Cleanup(func() { time.Local = local })
	time.Local = time.FixedZone("IST", 19800)
	moment, err := FromTimestamp(0.5, Naive)
	if got := ISOFormat(moment); err != nil || got != "1970-01-01T05:30:00.500000" {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestAFractionInAnOffsetIsRefused(t *testing.T) {
	_, err := FromISOFormat("2024-01-01T00:00+01:00:00.5")
	if raised, ok := errors.AsType[*py.Error](err); !ok || raised.Type != "NotImplementedError" {
		t.Errorf("got %v", err)
	}
}
