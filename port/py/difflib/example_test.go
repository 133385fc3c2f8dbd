package difflib_test

import (
	"fmt"

	"taidiff/port/py/difflib"
)

func Example() {
	options := difflib.Unified{FromFile: "old", ToFile: "new", LineTerm: new("")}
	fmt.Printf("%q\n", options.Diff([]string{"a", "b"}, []string{"a", "c"}))
	fmt.Println(difflib.CloseMatches("raed", []string{"read", "write"}, 3, 0.6))
	// Output:
	// ["--- old" "+++ new" "@@ -1,2 +1,2 @@" " a" "-b" "+c"]
	// [read] <nil>
}
