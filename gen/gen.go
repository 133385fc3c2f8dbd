// Package gen generates cases: arguments for a function, or a whole conversation for an agent.
//
// A project file describes values by specs, which docs/generators.md lists. A spec can draw a value, and can test
// whether a value is one of its own.
//
// A run takes its cases from [Calls.Case] and [Scripts.Case]. Case i depends only on the specs, the seed, the suite's
// name, i, and the literals that the suite was given.
//
// A Go test takes values from [Values], [Calls.Generator] and [Scripts.Generator], which rapid.Check can shrink.
package gen

import (
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Values returns a generator for one spec. The spec is a name such as "html", or an inline TOML table such as
// `{ list = "int", max = 5 }`. Like rapid's own constructors, Values panics if its argument has a mistake.
// Values may share memory, so callers must not change them in place.
func Values(spec string) *rapid.Generator[wire.Value] {
	text := strings.TrimSpace(spec)
	if !strings.HasPrefix(text, "{") {
		text = strconv.Quote(text)
	}
	var file struct {
		Spec any `toml:"spec"`
	}
	if err := cases.DecodeTOML("spec", []byte("spec = "+text), &file); err != nil {
		panic(fmt.Sprintf("gen.Values: %v", err))
	}
	compiled, err := compiler{}.decoded("spec", file.Spec)
	if err != nil {
		panic(fmt.Sprintf("gen.Values: %v", err))
	}
	return shrinkableGenerator(&literals{}, compiled.draw)
}
