package stage

import (
	"bytes"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// search reports whether a text is in a key or a scalar of v. A string that is JSON, or has lines of JSON, is also
// searched decoded, at any depth, so that no escape hides the text.
func search(v wire.Value, text string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, text) || strings.Contains(v, `\`) && searchEncoded(v, text)
	case wire.Array:
		return slices.ContainsFunc(v, func(item wire.Value) bool { return search(item, text) })
	case wire.Object:
		if kind, inner := wire.Tag(v); kind == "bytes" {
			codes, _ := inner.(string)
			var blob []byte
			for _, code := range codes {
				blob = append(blob, byte(code))
			}
			return search(wire.Text(blob), text)
		}
		return slices.ContainsFunc(v, func(m wire.Member) bool { return search(m.Key, text) || search(m.Value, text) })
	}
	return bytes.Contains(wire.Encode(v), []byte(text))
}

// searchEncoded searches the JSON that s or its lines hold. The recursion ends, because a string inside JSON is
// shorter than that JSON.
func searchEncoded(s, text string) bool {
	if v, err := wire.Parse([]byte(s)); err == nil {
		return search(v, text)
	}
	for line := range strings.Lines(s) {
		if v, err := wire.Parse([]byte(line)); err == nil && search(v, text) {
			return true
		}
	}
	return false
}

// soughtInFiles returns the texts that a script looks for on the files channel.
func soughtInFiles(e *cases.Expect) []string {
	if e == nil {
		return nil
	}
	const files = string(cases.Files)
	return slices.Concat(e.Contains[files], e.Contains[anyChannel], e.Lacks[files], e.Lacks[anyChannel])
}

// A finder looks for texts in a file that is too large to hold, as the file is written to it.
type finder struct {
	texts  []string
	found  map[string]bool
	window []byte
}

func (f *finder) Write(b []byte) (int, error) {
	f.window = append(f.window, b...)
	overlap := 0
	for _, text := range f.texts {
		f.found[text] = f.found[text] || bytes.Contains(f.window, []byte(text))
		overlap = max(overlap, len(text))
	}
	f.window = slices.Delete(f.window, 0, max(0, len(f.window)-overlap))
	return len(b), nil
}
