package shrink

import (
	"slices"
	"strconv"

	"taidiff/cases/wire"
)

// shift cuts the start off a text, and takes its length from a number beside it.
// A position or a limit in the text holds it in place, so that neither can shrink alone.
func (s shrinker) shift(input wire.Object, test Test) wire.Object {
	args, _ := input.Get("args").(wire.Array)
	for i := range args {
		text, _ := args[i].(string)
		runes := wire.Runes(text)
		for j := range args {
			number, _ := args[j].(wire.Int)
			position, _ := strconv.Atoi(string(number))
			for size := min(len(runes)-1, position); size > 0; size = nextRunSize(size) {
				// The position may count code points or bytes.
				for _, length := range slices.Compact([]int{size, len(wire.String(runes[:size]))}) {
					if length > position || *s.tries <= 0 {
						continue
					}
					shifted := replaced(args, i, wire.Value(wire.String(runes[size:])))
					shifted[j] = wire.IntOf(position - length)
					*s.tries--
					if candidate := input.With("args", wire.Array(shifted)); test(candidate, Cut) {
						return candidate
					}
				}
			}
		}
	}
	return input
}
