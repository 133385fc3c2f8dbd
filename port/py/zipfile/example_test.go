package zipfile_test

import (
	"errors"
	"fmt"

	"taidiff/port/py/zipfile"
)

func Example() {
	members, err := zipfile.Members([]byte("no zip file"))
	fmt.Println(len(members), errors.Is(err, zipfile.ErrDamaged))
	// Output:
	// 0 true
}
