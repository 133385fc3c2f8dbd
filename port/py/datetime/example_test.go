package datetime_test

import (
	"fmt"

	"taidiff/port/py/datetime"
)

func Example() {
	d, err := datetime.Strptime("5 mar 2024 7:08 Z", "%d %b %Y %H:%M %z")
	fmt.Println(d.ISOFormat(), err)
	d.Time = d.Time.AddDate(0, 0, 1)
	fmt.Println(d.Strftime("%A, %-d %B"))
	fmt.Println(datetime.FromISOFormat("20240305T0708"))
	// Output:
	// 2024-03-05T07:08:00+00:00 <nil>
	// Wednesday, 6 March <nil>
	// 2024-03-05 07:08:00 <nil>
}
