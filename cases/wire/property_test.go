package wire_test

import (
	"bytes"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"taidiff/cases/wire"
	"taidiff/gen"
)

// TestMain fixes rapid's seed, unless the command line gives one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestValuesSurviveARoundTrip(t *testing.T) {
	values := gen.Values(`{ tuple = ["any-value", "any-text", "any-float", "int", "bytes", "slice"] }`)
	rapid.Check(t, func(t *rapid.T) {
		v := values.Draw(t, "value")
		for _, text := range [][]byte{wire.Encode(v), wire.Indent(v, 2)} {
			if back, err := wire.Parse(text); err != nil || !wire.Equal(back, v) {
				t.Fatalf("%s came back as %#v, %v", text, back, err)
			}
		}
	})
}

func TestEverySpellingHasOneEncoding(t *testing.T) {
	texts := gen.Values(`{ json_of = "any-value" }`)
	rapid.Check(t, func(t *rapid.T) {
		v, err := wire.Parse([]byte(texts.Draw(t, "text").(string)))
		if err != nil {
			t.Fatal(err)
		}
		encoded := wire.Encode(v)
		if back, err := wire.Parse(encoded); err != nil || !bytes.Equal(wire.Encode(back), encoded) {
			t.Fatalf("%s came back as %#v, %v", encoded, back, err)
		}
	})
}

func TestStringsSurviveAsRunes(t *testing.T) {
	texts := gen.Values("any-text")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text").(string)
		if back := wire.String(wire.Runes(text)); back != text {
			t.Fatalf("%q came back as %q", text, back)
		}
	})
}
