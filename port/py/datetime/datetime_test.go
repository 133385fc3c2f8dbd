package datetime

// What CPython can be asked directly is tested by the datetime suites and examples. This file has the rest.

import (
	"testing"
	"time"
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

func TestAFractionInAnOffsetIsKept(t *testing.T) {
	const text = "2024-02-29T12:00:00-01:02:03.500000"
	parsed, err := FromISOFormat(text)
	if got := ISOFormat(parsed); err != nil || got != text {
		t.Errorf("got %s, %v", got, err)
	}
}
