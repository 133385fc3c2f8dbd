package fingerprint

import (
	"testing"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
)

func TestAPlaceThatNamesAFile(t *testing.T) {
	for _, row := range []struct {
		why, name, way string
		want           bool
	}{
		{"a wide rule covers its file wherever the name comes from", "a.txt", "any text", true},
		{"a rule of format 1 does not cover a file that the script names", "a.txt", "other text", false},
		{"it does if a call may have escaped the name", "新.txt", "other text", true},
	} {
		d := compare.Diff{Channel: cases.Files, Place: "content", MaskPath: row.name + ".content"}
		d.Way.Kind = compare.OtherText
		f := Fingerprint{Channel: cases.Files, Place: d.MaskPath, Way: row.way}
		if got := f.Covers(d, Traits{}); got != row.want {
			t.Errorf("%s: got %v", row.why, got)
		}
	}
}
