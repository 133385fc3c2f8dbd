package shlex_test

import (
	"fmt"

	"taidiff/port/py/shlex"
)

func Example() {
	words, err := shlex.Split(`echo "a b"c ''`)
	fmt.Printf("%q %v\n", words, err)
	fmt.Println(shlex.Quote("it's"))
	// Output:
	// ["echo" "a bc" ""] <nil>
	// 'it'"'"'s'
}
