package gen_test

import (
	"fmt"
	"html"
	"testing"

	"pgregory.net/rapid"

	"taidiff/gen"
)

// A porter checks a property of their Go code on the kind of text that a run uses. If the property fails, rapid prints
// a small text that breaks it.
func ExampleValues() {
	// In a test file, this is func TestEscape(t *testing.T).
	_ = func(t *testing.T) {
		texts := gen.Values("html")
		rapid.Check(t, func(t *rapid.T) {
			text := texts.Draw(t, "text").(string)
			if back := html.UnescapeString(html.EscapeString(text)); back != text {
				t.Fatalf("%q came back as %q", text, back)
			}
		})
	}

	// Outside a test, Example gives the value for a seed.
	dice := gen.Values(`{ list = { gen = "int", min = 1, max = 6 }, min = 3, max = 3 }`)
	fmt.Println(dice.Example(1))
	// Output: [2 6 5]
}
