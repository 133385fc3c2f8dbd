package textwrap_test

import (
	"fmt"

	"taidiff/port/py/textwrap"
)

func Example() {
	fmt.Println(textwrap.Shorten("one  two three four", 14))
	item := textwrap.Wrapper{InitialIndent: "* ", SubsequentIndent: "> "}
	lines, err := item.Wrap("a well-known word", 10)
	fmt.Printf("%q %v\n", lines, err)
	// Output:
	// one two [...] <nil>
	// ["* a well-" "> known" "> word"] <nil>
}
