package posixpath_test

import (
	"fmt"

	"taidiff/port/py/posixpath"
)

func Example() {
	fmt.Println(posixpath.Join("a", "../b/"), posixpath.Join("a", "/b"))
	fmt.Println(posixpath.SplitExt("a/.env.local"))
	fmt.Println(posixpath.RelPath("/srv/b", "a", "/srv"))
	// Output:
	// a/../b/ /b
	// a/.env .local
	// ../b <nil>
}
