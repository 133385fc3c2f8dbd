package py

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"
)

// FuzzLoads demands that just JSON, NaN and the infinities are read, that nothing of them is lost, and that dumping
// what was read is a fixed point.
func FuzzLoads(f *testing.F) {
	f.Add([]byte(`{"b": [1.0, -0, 1e999, NaN, 123456789012345678901234567890], "a": "\ud83d\udc0d\ud800", "b": null}`))
	f.Add([]byte(" [true, false, -Infinity, 1E+2, 0.1e-7, {}, [[]], \"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9é\"]\r\n"))
	f.Add([]byte(`{"a": 01, "b": "\x"},`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Loads(DecodeReplace(data))
		if err != nil {
			if len(data) < 900 && json.Valid(data) {
				t.Fatalf("%q: %v", data, err)
			}
			return
		}
		text := Dumps(v)
		if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) && !json.Valid(data) {
			t.Fatalf("%q is not JSON, but reads as %s", data, text)
		}
		var want, got any
		if utf8.Valid(data) && json.Unmarshal(data, &want) == nil {
			if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q became %s, %v", data, text, err)
			}
		}
		if again, err := Loads(text); err != nil || Dumps(again) != text {
			t.Fatalf("%q gives %s, and then %v, %v", data, text, again, err)
		}
	})
}
