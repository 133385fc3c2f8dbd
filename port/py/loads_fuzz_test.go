package py

import (
	"encoding/json"
	"testing"
)

// FuzzLoads demands that all short JSON is read, and that dumping what was read is a fixed point.
func FuzzLoads(f *testing.F) {
	f.Add([]byte(`{"b": [1.0, -0, 1e999, NaN, 123456789012345678901234567890], "a": "\ud83d\udc0d\ud800", "b": null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Loads(DecodeReplace(data))
		if err != nil {
			if len(data) < 900 && json.Valid(data) {
				t.Fatalf("%q: %v", data, err)
			}
			return
		}
		text := Dumps(v)
		if again, err := Loads(text); err != nil || Dumps(again) != text {
			t.Fatalf("%q gives %s, and then %v, %v", data, text, again, err)
		}
	})
}
