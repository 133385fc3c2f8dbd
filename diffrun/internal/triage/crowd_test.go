package triage

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCrowdSharesRoundTrips(t *testing.T) {
	var c crowd
	var trips, got []string
	ask := func(kind, word string) string {
		return together(&c, kind, word, func(words []string) []string {
			trips = append(trips, kind+" "+strings.Join(words, " "))
			return strings.Fields(strings.ToUpper(strings.Join(words, " ")))
		})
	}
	task := func(word string) func() {
		return func() {
			answers := ask("ref", word) + ask("port", word)
			got = append(got, answers)
		}
	}
	c.add(func() {
		ask("ref", "a")
		c.add(task("b"))
		c.add(task("c"))
		ask("port", "a") // It waits until the longer line has caught up with it.
	})
	c.run()
	ask("ref", "alone")
	if diff := cmp.Diff([]string{"ref a", "ref b c", "port a b c", "ref alone"}, trips); diff != "" {
		t.Errorf("round trips (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"BB", "CC"}, got); diff != "" {
		t.Errorf("answers (-want +got):\n%s", diff)
	}
}
