package py_test

import (
	"fmt"
	"math"

	"taidiff/port/py"
)

func Example() {
	fmt.Println(py.Len("naïve"), py.Slice("naïve", -3, math.MaxInt), py.Upper("maß"))
	fmt.Println(py.Dumps(py.NewDict("z", 1.0, "a", "<é>")))
	fmt.Println(py.FloorDiv(-7, 2), py.Mod(-7, 3), py.Round(2.675, 2))
	fmt.Println(py.Format(1234567.891, ",.2f"))
	fmt.Println(py.Percent("%-4s|%r", "é", nil))
	// Output:
	// 5 ïve MASS
	// {"z": 1.0, "a": "<\u00e9>"}
	// -4 2 2.67
	// 1,234,567.89 <nil>
	// é   |None <nil>
}
