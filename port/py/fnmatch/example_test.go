package fnmatch_test

import (
	"fmt"

	"taidiff/port/py/fnmatch"
)

func Example() {
	fmt.Println(fnmatch.MatchCase("src/a.py", "*.py"), fnmatch.MatchCase("b", "[!a]"))
	// Output:
	// true true
}
