package compare

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// TestDifferences reads testdata/differences.txt: blocks of a reason, a channel and mode, two values, and the
// path and way of each difference.
func TestDifferences(t *testing.T) {
	data, err := os.ReadFile("testdata/differences.txt")
	if err != nil {
		t.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		lines := strings.Split(block, "\n")
		channel, mode, _ := strings.Cut(lines[1], " ")
		ref, errRef := wire.Parse([]byte(lines[2]))
		port, errPort := wire.Parse([]byte(lines[3]))
		if errRef != nil || errPort != nil {
			t.Fatalf("%s: %v, %v", lines[0], errRef, errPort)
		}
		var got []string
		for _, d := range Leading(Options{Mode: Mode(mode)}.Channel(cases.Channel(channel), ref, port)) {
			got = append(got, d.Path+": "+d.Way.String())
			if d.Path != "" && !gjson.Get(lines[2], d.Path).Exists() && !gjson.Get(lines[3], d.Path).Exists() {
				t.Errorf("%s: gjson finds nothing at %s", lines[0], d.Path)
			}
		}
		if !slices.Equal(got, lines[4:]) {
			t.Errorf("%s\n got %q\nwant %q", lines[0], got, lines[4:])
		}
	}
}

func TestAMaskHidesOnlyItsPlace(t *testing.T) {
	mask := &Mask{Channel: "requests", Where: "#.body.id", Reason: "random"}
	if err := mask.Compile(); err != nil {
		t.Fatal(err)
	}
	request := func(body string) wire.Value { return wire.Array{wire.Object{{Key: "body", Value: body}}} }
	for port, want := range map[string]int{
		`{"id": 2, "n": 1}`: 0, `{"id": 2, "n": 2}`: 1, `{"id": 2,"n": 1}`: 1, `{"n": 1, "id": 2}`: 1, `{"id": 2, "\u006e": 1}`: 1,
	} {
		options := Options{Mode: Exact, Masks: []*Mask{mask}}
		if got := options.Channel("requests", request(`{"id": 1, "n": 1}`), request(port)); len(got) != want {
			t.Errorf("%s: got %d differences, want %d", port, len(got), want)
		}
	}
}

// A rule that names the distance between two numbers must cover the last request of a long conversation too.
func TestARepeatKeepsItsDetailAmongManyDifferences(t *testing.T) {
	var ref, port wire.Array
	for i := range 2 * maxDetails {
		ref = append(ref, wire.Object{{Key: "limit", Value: wire.IntOf(100)}, {Key: "size", Value: wire.IntOf(0)}})
		port = append(port, wire.Object{{Key: "limit", Value: wire.IntOf(99)}, {Key: "size", Value: wire.IntOf(i)}})
	}
	for _, d := range (Options{Mode: Exact}).Channel(cases.Requests, ref, port) {
		if d.Place == "limit" && (d.Detail != "by 1" || len(d.WithRepeats()) != len(ref)) {
			t.Errorf("got %q at %s with %d repeats, want one difference for all", d.Detail, d.Path, len(d.Repeats))
		}
	}
}

func TestHugeValuesAreBounded(t *testing.T) {
	var ref, port strings.Builder
	for i := range 200_000 {
		fmt.Fprintln(&ref, i)
		fmt.Fprintln(&port, i*31)
	}
	if got := (Options{Mode: Exact}).Channel("result", ref.String(), port.String()); len(got) == 0 || len(got) > maxDiffs+1 {
		t.Errorf("got %d differences", len(got))
	}
}
