package text

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzSpillAddress demands that an address names a record in its own agent's folder, survives being written again, and
// gives a page of whole characters.
func FuzzSpillAddress(f *testing.F) {
	f.Add("steps/main/001/tools/call#1@/output.json#stderr@+007")
	f.Add("steps/main/1/tools/../output.json#stdout@18446744073709551615")
	f.Add("steps/a/0/tools/b/output.json#stdout@4")
	f.Fuzz(func(t *testing.T, s string) {
		at, err := SpillAddress(s)
		if err != nil {
			return
		}
		if path.Clean(at.Record) != at.Record || !strings.HasPrefix(at.Record, "steps/"+at.AgentID+"/") || strings.Count(at.Record, "/") != 5 {
			t.Fatalf("%q names %q for agent %q", s, at.Record, at.AgentID)
		}
		if again, err := SpillAddress(fmt.Sprintf("%s#%s@%d", at.Record, at.Stream, at.Offset)); err != nil || again != at {
			t.Fatalf("%+v, as a banner spells it, reads as %+v, %v", at, again, err)
		}
		const stream = "aé日🐍"
		if page, _, err := SpillPage(stream, at); (err != nil) != (at.Offset > uint64(len(stream))) || !strings.HasSuffix(stream, page) || !utf8.ValidString(page) {
			t.Fatalf("offset %d gives %q, %v", at.Offset, page, err)
		}
	})
}
