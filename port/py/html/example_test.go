package html_test

import (
	"fmt"

	"taidiff/port/py/html"
)

func Example() {
	fmt.Println(html.Escape(`"it's"`, true))
	fmt.Println(html.Unescape("a&#1;b &lt"))
	// Output:
	// &quot;it&#x27;s&quot;
	// ab < <nil>
}
