package re_test

import (
	"fmt"

	"taidiff/port/py/re"
)

func Example() {
	mention := re.MustCompile(`(?<=@)(?P<name>\w+)`, re.IgnoreCase)
	match, err := mention.Search("¡hola @zoë!")
	fmt.Println(match.Named("name"), match.Start(0), err)
	fmt.Println(mention.FindAll("@ann, @bo"))
	fmt.Println(mention.Sub(`<\g<name>>`, "@ann, @bo", 0))
	// Output:
	// zoë 7 <nil>
	// [ann bo] <nil>
	// @<ann>, @<bo> <nil>
}
