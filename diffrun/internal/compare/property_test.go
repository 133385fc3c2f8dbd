package compare

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
	"taidiff/gen"
)

// TestMain fixes rapid's seed and number of checks, unless the command line gives them.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// nearby returns the values whose JSON is that of v with one byte removed or added, at a drawn offset.
func nearby(t *rapid.T, v wire.Value) []wire.Value {
	text := wire.Encode(v)
	at := rapid.IntRange(0, len(text)-1).Draw(t, "offset")
	if rapid.Bool().Draw(t, "from the end") {
		at = len(text) - 1 - at
	}
	added := rapid.SampledFrom([]byte(" 0a")).Draw(t, "byte")
	var values []wire.Value
	for _, edited := range [][]byte{
		slices.Delete(slices.Clone(text), at, at+1),
		slices.Insert(slices.Clone(text), at, added),
	} {
		if parsed, err := wire.Parse(edited); err == nil {
			values = append(values, parsed)
		}
	}
	return values
}

// TestNoDifferenceGoesUnreported is the guard against a false green: values that are not equal always give a Diff.
func TestNoDifferenceGoesUnreported(t *testing.T) {
	values := gen.Values(`{ tuple = ["any-value", "json", "any-text"] }`)
	exact := Options{Mode: Exact}
	unequal := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, ref := range values.Draw(t, "values").(wire.Array) {
			for _, port := range nearby(t, ref) {
				equal := wire.Equal(ref, port)
				if !equal {
					unequal++
				}
				for _, diffs := range [][]Diff{
					exact.Channel("result", ref, port),
					exact.Channel("requests", ref, port),
					exact.Channel("events", ref, port),
				} {
					if (len(Leading(diffs)) == 0) != equal {
						t.Fatalf("%s against %s gave %d differences", wire.Encode(ref), wire.Encode(port), len(diffs))
					}
				}
			}
		}
	})
	if unequal < 1000 && !testing.Short() {
		t.Errorf("only %d pairs differed", unequal)
	}
}

// A mask for the key "id" hides the differences there. It hides none under a key that only begins or ends with "id",
// under an "id" further down, or on another channel.
func TestAMaskHidesItsPlaceAndNoOther(t *testing.T) {
	mask := &Mask{Channel: "result", Where: "id", Reason: "random"}
	if err := mask.Compile(); err != nil {
		t.Fatal(err)
	}
	masked := Options{Mode: Exact, Masks: []*Mask{mask}}
	idsByType := []*rapid.Generator[wire.Value]{gen.Values("int"), gen.Values("word")}
	values := gen.Values(`{ one_of = ["any-value", "json"] }`)
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom([]string{"ids", "uid", "inner/id"}).Draw(t, "other place")
		answer := func(id, other wire.Value) wire.Value {
			key, innerKey, nested := strings.Cut(path, "/")
			if nested {
				other = wire.Object{{Key: innerKey, Value: other}}
			}
			return wire.Object{{Key: "id", Value: id}, {Key: key, Value: other}}
		}
		ids := rapid.SampledFrom(idsByType).Draw(t, "type of id")
		refID := ids.Draw(t, "ref id")
		portID := ids.Draw(t, "port id")
		refOther := values.Draw(t, "other")
		ref := answer(refID, refOther)

		for _, portOther := range append(nearby(t, refOther), refOther, values.Draw(t, "unrelated")) {
			port := answer(portID, portOther)
			if diffs := masked.Channel("result", ref, port); (len(diffs) == 0) != wire.Equal(refOther, portOther) {
				t.Fatalf("%s against %s gave %d differences", wire.Encode(ref), wire.Encode(port), len(diffs))
			}
			if diffs := masked.Channel("events", ref, port); (len(diffs) == 0) != wire.Equal(ref, port) {
				t.Fatalf("on another channel, %s against %s gave %d differences",
					wire.Encode(ref), wire.Encode(port), len(diffs))
			}
		}
	})
}
