package py

import (
	"errors"
	"testing"
)

func TestAWidthThatWouldFillTheMemoryIsRefused(t *testing.T) {
	for name, format := range map[string]func() (string, error){
		"text":      func() (string, error) { return Format("a", "999999999999") },
		"int":       func() (string, error) { return Format(1, "0999999999999,") },
		"character": func() (string, error) { return Format(65, "999999999999c") },
		"precision": func() (string, error) { return Format(1.5, ".999999999f") },
		"star":      func() (string, error) { return Percent("%*d", -999999999999, 1) },
	} {
		_, err := format()
		if raised, ok := errors.AsType[*Error](err); !ok || raised.Type != "MemoryError" {
			t.Errorf("%s: got %v, want a MemoryError", name, err)
		}
	}
}
