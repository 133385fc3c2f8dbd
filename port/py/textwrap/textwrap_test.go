package textwrap

import "testing"

// Python never returns from these, so no suite can hold them.
func TestAnIndentWiderThanTheLineIsAnError(t *testing.T) {
	for text, w := range map[string]Wrapper{
		" ":   {InitialIndent: ">>>"},
		"a b": {SubsequentIndent: ">>>", KeepEdgeSpace: true},
	} {
		if lines, err := w.Wrap(text, 2); err == nil {
			t.Errorf("%q: got %q", text, lines)
		}
	}
}
