package compare

import (
	"os"
	"strings"
	"testing"
)

// Users' masks and rules hold the names of ways, so testdata/ways.txt may only grow.
func TestEveryStoredWayKeepsItsName(t *testing.T) {
	stored, err := os.ReadFile("testdata/ways.txt")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for kind := range kindNames {
		names[Way{Kind: kind, Ref: "R", Port: "P", Cause: "C"}.String()] = true
	}
	for line := range strings.Lines(string(stored)) {
		if name := strings.TrimSpace(line); !names[name] {
			t.Errorf("no way is named %q any more", name)
		}
	}
}
