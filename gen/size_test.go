package gen

import (
	"testing"

	"taidiff/cases/wire"
)

// A literal that is used as a count makes long lists at every level, whose items are often copies.
func TestCopiesCountTowardsACasesSize(t *testing.T) {
	calls, err := Function{Name: "size", Args: []any{"any-value"}, Numbers: []wire.Value{wire.Int("100")}}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for i := range 3000 {
		if args, _ := calls.Case(1, i); len(wire.Encode(args)) > 16*valueBytes {
			t.Fatalf("case %d has %d bytes", i, len(wire.Encode(args)))
		}
	}
}
