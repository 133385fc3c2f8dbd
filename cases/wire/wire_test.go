package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Value {
	t.Helper()
	v, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func TestOnlySpellingIsIgnored(t *testing.T) {
	for _, test := range []struct {
		a, b   string
		equal  bool
		reason string
	}{
		{`{"a": [1, 2]}`, `{"a":[1,2]}`, true, "white space"},
		{`"\u00e9\ud83d\udc0d\/"`, `"é🐍/"`, true, "escapes"},
		{`1e2`, `100.0`, true, "one float"},
		{`NaN`, `NaN`, true, "there is one NaN"},
		{`-0`, `0`, true, "an integer has no signed zero"},
		{`1`, `1.0`, false, "an integer is no float"},
		{`0.0`, `-0.0`, false, "floats compare by their bits"},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, false, "key order"},
		{`"\ud800"`, `"\ud801"`, false, "lone surrogates"},
		{`"\ud800"`, `"\ufffd"`, false, "a surrogate is not the replacement character"},
		{`9007199254740993`, `9007199254740992`, false, "past a float's precision"},
		{`{"$py":"str","v":["\ud83d","\udc0d"]}`, `"🐍"`, false, "two surrogates are not their pair"},
		{`[]`, `null`, false, "an empty list is something"},
		{`[]`, `{}`, false, "and no object"},
		{`"1"`, `1`, false, "a string is no number"},
	} {
		a, b := mustParse(t, test.a), mustParse(t, test.b)
		if Equal(a, b) != test.equal || bytes.Equal(Encode(a), Encode(b)) != test.equal {
			t.Errorf("%s and %s: want equal = %v (%s)", test.a, test.b, test.equal, test.reason)
		}
	}
}

func TestTextLosesNoByte(t *testing.T) {
	seen := map[string]bool{}
	for _, raw := range []string{"\xff", "\xfe", "\ufffd", "\xed\xb3\xbf", "é", "\xc3", "\xc3 \xa9"} {
		encoded := string(Encode(Text([]byte(raw))))
		if seen[encoded] {
			t.Errorf("%q reads as %s, as other bytes do", raw, encoded)
		}
		seen[encoded] = true
	}
}

func TestErrorsGiveThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\n \"a\": }":                  "line 2, column 7",
		`[1,]`:                          "want a value",
		"\"\xff\"":                      "not UTF-8",
		`1 2`:                           "after the end",
		strings.Repeat("[", MaxDepth+2): "limit",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzParse holds the parser to encoding/json on what is JSON, and to its own encoder.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.0,1e999,NaN,"\ud800\u00e9"]}`, `{"$py":"str","v":["\ud83d","\udc0d"]}`, `[01]`, `"\`,
		" [true, false, null, -Infinity, 1E+2, 123456789012345678901234567890]\r\n", `{"a": {}, "b": "\"\\\/\b\f\n\r\t\ud83d\udc0dé", "a": []}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		plain := !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) && Text(data) == string(data)
		if plain && len(data) < MaxDepth && json.Valid(data) != (err == nil) {
			t.Fatalf("%q: valid is %v, but the error is %v", data, json.Valid(data), err)
		}
		if err != nil {
			return
		}
		// A parser that loses something survives its own round trip, so another one must read the same in both texts.
		var want, got any
		if plain && json.Unmarshal(data, &want) == nil && !bytes.Contains(Encode(v), []byte("$py")) && !bytes.Contains(data, []byte("$py")) {
			if err := json.Unmarshal(Encode(v), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q became %q, %v", data, Encode(v), err)
			}
		}
		for _, text := range [][]byte{Encode(v), Indent(v, 2)} {
			if again, err := Parse(text); err != nil || !Equal(v, again) {
				t.Fatalf("%q came back from %q as %v, %v", data, text, again, err)
			}
		}
	})
}
