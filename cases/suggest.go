package cases

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns advice for a word that is not among the known ones: the nearest of them, or the whole list.
func Suggest(word string, known []string) string {
	if meant := nearest(word, known); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(known) == 0 {
		return "remove it"
	}
	return "use one of: " + strings.Join(known, ", ")
}

// nearest returns the known word with the fewest edits from word, or "" if none is near enough to have been meant.
func nearest(word string, known []string) string {
	best := ""
	fewest := 1 + max(2, len(word)/3)
	for _, candidate := range known {
		if edits := levenshtein.ComputeDistance(word, candidate); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best
}
