package datetime_test

import (
	"fmt"

	"taidiff/port/py/datetime"
)

func Example() {
	t, err := datetime.Strptime("5 mar 2024 7:08 Z", "%d %b %Y %H:%M %z")
	fmt.Println(datetime.ISOFormat(t), err)
	fmt.Println(datetime.Strftime(t.AddDate(0, 0, 1), "%A, %-d %B"))
	t, err = datetime.FromISOFormat("20240305T0708")
	fmt.Println(datetime.Str(t), t.Location() == datetime.Naive, err)
	// Output:
	// 2024-03-05T07:08:00+00:00 <nil>
	// Wednesday, 6 March <nil>
	// 2024-03-05 07:08:00 true <nil>
}
