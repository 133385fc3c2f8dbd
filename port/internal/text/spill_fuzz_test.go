package text

import (
	"path"
	"strings"
	"testing"
)

// FuzzSpillAddress demands that an address names a record in its own agent's folder, and that paging it cannot panic.
func FuzzSpillAddress(f *testing.F) {
	f.Add("steps/main/001/tools/call#1@/output.json#stderr@+007")
	f.Add("steps/main/1/tools/../output.json#stdout@18446744073709551615")
	f.Fuzz(func(t *testing.T, s string) {
		at, err := SpillAddress(s)
		if err != nil {
			return
		}
		if path.Clean(at.Record) != at.Record || !strings.HasPrefix(at.Record, "steps/"+at.AgentID+"/") || strings.Count(at.Record, "/") != 5 {
			t.Fatalf("%q names %q for agent %q", s, at.Record, at.AgentID)
		}
		const stream = "aé日🐍"
		if page, _, err := SpillPage(stream, at); (err != nil) != (at.Offset > uint64(len(stream))) || !strings.HasSuffix(stream, page) {
			t.Fatalf("offset %d gives %q, %v", at.Offset, page, err)
		}
	})
}
