package urlparse_test

import (
	"fmt"

	"taidiff/port/py/urlparse"
)

func Example() {
	fmt.Println(urlparse.Quote("a b/c:d", "/"))
	fmt.Println(urlparse.Join("http://example.test/a/b", "../50%"))
	// Output:
	// a%20b/c%3Ad <nil>
	// http://example.test/50% <nil>
}
