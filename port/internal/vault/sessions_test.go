package vault

import (
	"errors"
	"testing"

	"taidiff/port/internal/host"
)

// Another process of the same agent id goes on writing after the first one was killed.
func TestOutcomeIsNotThatOfALaterCallWithTheSameID(t *testing.T) {
	h := &host.Host{Env: map[string]string{"TAI_HOME": t.TempDir()}, Clock: host.SystemClock{}, Ports: &host.Ports{}}
	s, err := Open(h, "main")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	finish := func(result string) error {
		_, err := s.AddAudit("same", "shell", "{}", "ok", result)
		return err
	}
	if err := errors.Join(s.StartCall(1, "same"), finish("first"), s.StartCall(2, "same"), s.StartCall(3, "same"), finish("third")); err != nil {
		t.Fatal(err)
	}
	for step, want := range map[int]Outcome{1: {true, true, "first"}, 2: {Started: true}, 3: {true, true, "third"}, 4: {}} {
		if got, err := s.CallOutcome(step, "same"); got != want || err != nil {
			t.Errorf("step %d: got %+v, %v, want %+v", step, got, err, want)
		}
	}
}
