package compare

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"taidiff/cases"
)

// maxParts is the most lines of one string whose differences stand alone. With more, the texts are simply unlike.
const maxParts = 3

// markParts groups the hunks of one string, and marks all but the first of each group as Later.
// In a function's result they are one group. Elsewhere each line is a group, so that a difference in the first line of
// a prompt hides none in its last.
func markParts(channel cases.Channel, ref, port string, hunks []Diff) {
	starts := []int{0}
	for i := 1; i < len(hunks); i++ {
		if strings.Contains(ref[min(hunks[i-1].RefEnd, hunks[i].RefByte):hunks[i].RefByte], "\n") {
			starts = append(starts, i)
		}
	}
	if channel == cases.Result || len(starts) > maxParts {
		starts = starts[:1]
	}
	starts = append(starts, len(hunks))
	for n := range len(starts) - 1 {
		part := hunks[starts[n]:starts[n+1]]
		hash := sha256.New()
		for _, d := range part {
			fmt.Fprintf(hash, "%q %q\n", ref[d.RefByte:d.RefEnd], port[d.PortByte:d.PortEnd])
		}
		sum := fmt.Sprintf("%.4x", hash.Sum(nil))
		for i := range part {
			part[i].Changes = sum
			part[i].Later = i > 0
		}
	}
}
