package accept

import (
	"strings"
	"testing"
)

func TestUntilQuiet(t *testing.T) {
	for _, row := range []struct {
		why string
		// gains has the suites that gain a form in each round. The time is up after the last.
		gains             []string
		rounds, unsettled string
	}{
		{"nothing new", []string{"", ""}, "ab", ""},
		{"all run again once the last is quiet", []string{"a", "", "", ""}, "ab a ab", ""},
		{"a late form in a quiet suite", []string{"a", "", "b", "", "", ""}, "ab a ab b ab", ""},
		{"no time for a round", nil, "", "ab"},
		{"no time for a suite that gained", []string{"ab", "b"}, "ab ab", "b"},
	} {
		var rounds []string
		unsettled := untilQuiet([]string{"a", "b"}, func(names []string) ([]string, bool) {
			if len(rounds) == len(row.gains) {
				return nil, false
			}
			rounds = append(rounds, strings.Join(names, ""))
			return strings.Split(row.gains[len(rounds)-1], ""), true
		})
		if got, left := strings.Join(rounds, " "), strings.Join(unsettled, ""); got != row.rounds || left != row.unsettled {
			t.Errorf("%s: ran %q and left %q, want %q and %q", row.why, got, left, row.rounds, row.unsettled)
		}
	}
}
