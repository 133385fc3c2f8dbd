package compare

import (
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
)

func differences(t *testing.T, mask *Mask, mode Mode, ref, port wire.Value) []Diff {
	t.Helper()
	mask.Reason = "random"
	if err := mask.Compile(); err != nil {
		t.Fatal(err)
	}
	return Options{Mode: mode, Masks: []*Mask{mask}}.Channel(mask.Channel, ref, port)
}

// Each row has two runs of one side, a third run, and a run of a port with a bug.
func TestAnOfferedPatternCoversOnlyWhatVaried(t *testing.T) {
	for _, row := range [][4]string{
		{"3 chars, id 41", "3 chars, id 977", "3 chars, id 8", "4 chars, id 8"},
		{"41 of 7", "977 of 7", "8 of 7", "8 of 6"},
		{"log in tmpab_1cdef\nyes\n", "log in tmpa9xyz0__\nyes\n", "log in tmp00000000\nyes\n", "log in tmp00000000\nNO\n"},
		{"key Xq7pZk is in place", "key b0PPam is in place", "key zzzzzz is in place", "key zzzzzz is in plaza"},
		{"size 5, load size 71", "size 5, load size 9", "size 5, load size 123", "size 6, load size 123"},
		{"took 1.5ms for 3ms", "took 12ms for 3ms", "took 7e-05ms for 3ms", "took 7ms for 4ms"},
		{"call_ab12cd34 ok", "call_ab99ff00 ok", "call_00aa11bb ok", "tool_00aa11bb ok"},
		{"<A at 0x7f00aa10> 1", "<A at 0x7f00bb20> 1", "<A at 0x5500cc30> 1", "<B at 0x5500cc30> 1"},
		{"12:00:01 pid 5 sum 7", "12:00:02 pid 61 sum 7", "13:10:00 pid 700 sum 7", "13:10:00 pid 700 sum 8"},
		{"token a-b_c done", "token xyz-1-2 done", "token q done", "token q failed"},
		{"tip: be kind\nsum 3\n", "tip: go home now\nsum 3\n", "tip: eat\nsum 3\n", "tip: eat\nsum 4\n"},
		{"sum 3\nseen a\nb\nend\n", "sum 3\nseen c\nend\n", "sum 3\nseen d\ne\nf\nend\n", "sum 4\nseen c\nend\n"},
		{"a 1\nsteady\nb 2\n", "a 7\nsteady\nb 9\n", "a 8\nsteady\nb 0\n", "a 8\nshaky\nb 0\n"},
	} {
		pattern, found := VaryingPart(row[0], row[1])
		mask := &Mask{Channel: cases.Stdout, Pattern: pattern}
		switch {
		case !found || pattern == "":
			t.Errorf("%q: got the pattern %q, %v", row[0], pattern, found)
		case differences(t, mask, Exact, row[0], row[2]) != nil:
			t.Errorf("%q: the pattern %q leaves the noise", row[0], pattern)
		case differences(t, mask, Exact, row[0], row[3]) == nil:
			t.Errorf("%q: the pattern %q hides the bug", row[0], pattern)
		}
	}
}

func TestWhatAMaskHides(t *testing.T) {
	const names = "another name"
	for _, row := range []struct {
		why, where, way, pattern string
		mode                     Mode
		ref, port                string
		want                     int
	}{
		{"a value", "at", "", "", Exact, `{"at": 1.5}`, `{"at": 2.5}`, 0},
		{"not its absence", "at", "", "", Exact, `{"at": 1.5}`, `{}`, 1},
		{"not a key too many", "*", "", "", Exact, `{}`, `{"at": 1.5}`, 1},
		{"not its type", "at", "", "", Exact, `{"at": 1.5}`, `{"at": null}`, 1},
		{"not int for float", "at", "", "", Exact, `{"at": 1.5}`, `{"at": 2}`, 1},
		{"but that in JSON", "at", "", "", JSON, `{"at": 1.5}`, `{"at": 2}`, 0},
		{"an absence by its way", "at", "missing", "", Exact, `{"at": 1.5}`, `{}`, 0},
		{"as many names on each side", "log/*", "", "", Exact, `{"log/a": 1}`, `{"log/b": 2}`, 0},
		{"not fewer", "log/*", "", "", Exact, `{"log/a": 1, "log/c": 1}`, `{"log/b": 2}`, 1},
		{"random names", "", names, `/(\d+)`, Exact, `{"a/1": 1, "a/2": 2}`, `{"a/3": 2, "a/4": 1}`, 0},
		{"not their values", "", names, `/(\d+)`, Exact, `{"a/1": 1, "a/2": 2}`, `{"a/3": 2, "a/4": 5}`, 1},
		{"not their number", "", names, `\d+`, Exact, `{"a/1": 1, "a/2": 1}`, `{"a/3": 1}`, 1},
		{"not the rest of a name", "", names, `/(\d+)`, Exact, `{"a/1": 1}`, `{"b/3": 1}`, 2},
		{"unmasked, a random name is one difference", "x", "", "", Exact, `{"a/1234": 1}`, `{"a/5678": 1}`, 1},
		{"and hides no other", "x", "", "", Exact, `{"a/1234": 1}`, `{"a/5678": 2}`, 2},
	} {
		ref, _ := wire.Parse([]byte(row.ref))
		port, _ := wire.Parse([]byte(row.port))
		mask := &Mask{Channel: cases.Files, Where: row.where, Way: row.way, Pattern: row.pattern}
		if got := differences(t, mask, row.mode, ref, port); len(got) != row.want {
			t.Errorf("%s: got %d differences, want %d: %v", row.why, len(got), row.want, got)
		}
	}
}
