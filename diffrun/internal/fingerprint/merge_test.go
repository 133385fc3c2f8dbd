package fingerprint

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/cases"
)

func TestWiden(t *testing.T) {
	// A form is written as its way, a colon, and its needs.
	forms := func(texts []string) (all []Fingerprint) {
		for _, text := range texts {
			way, needs, _ := strings.Cut(text, ":")
			all = append(all, Fingerprint{Channel: cases.Result, Place: "ok", Way: way, Needs: strings.Fields(needs)})
		}
		return all
	}
	for _, row := range []struct {
		reason            string
		known, seen, want []string
	}{
		{
			"with nothing new, a rule stays as narrow as it was",
			[]string{"null: digit space"}, []string{"null: digit space word:feb"}, []string{"null: digit space"},
		},
		{
			"two spellings of one look lose all spelling, even what they share",
			[]string{"null: - digit space"}, []string{"null: - / digit"}, []string{"null: digit"},
		},
		{
			"a class of character is no spelling",
			[]string{"null: non-ascii space"}, []string{"null: / non-ascii"}, []string{"null: non-ascii"},
		},
		{
			"another look says nothing of the spelling",
			[]string{"null: digit space"}, []string{"false: / upper"}, []string{"null: digit space", "false: / upper"},
		},
	} {
		got := Widen(forms(row.known), forms(row.seen))
		if diff := cmp.Diff(Encode(forms(row.want)), Encode(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", row.reason, diff)
		}
	}
}
