package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const (
	maxHunks    = 256 // after so many, the rest of two strings is one hunk
	nearReach   = 48  // code points within which two strings may fall into step again on a short anchor
	nearAnchor  = 3
	farAnchor   = 16
	detailRunes = 24
)

func (w *walker) text(s spot, ref, port string, depth int) {
	if w.embedded(s, ref, port, depth) {
		return
	}
	ref, port = w.blank(s, ref, port)
	if ref == port {
		return
	}
	first := commonPrefix(ref, port)
	whole := Diff{Ref: ref, Port: port, RefByte: first, PortByte: first}
	// Shrinking often leaves a result with nothing but the missing text. So in a result, "empty" is not a way of its own.
	inResult := w.channel == cases.Result
	switch {
	case port == "" && !inResult:
		whole.Way.Kind = EmptyText
	case ref == "" && !inResult:
		whole.Way.Kind = NotEmptyText
	case sameLines(ref, port):
		whole.Way.Kind = LineOrder
	default:
		all := hunks(ref, port)
		markParts(w.channel, ref, port, all)
		for _, d := range all {
			w.add(s, d)
		}
		return
	}
	w.add(s, whole)
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func sameLines(a, b string) bool {
	sorted := func(s string) []string {
		return slices.Sorted(slices.Values(strings.Split(strings.TrimSuffix(s, "\n"), "\n")))
	}
	return len(a) == len(b) && strings.Contains(strings.TrimSpace(a), "\n") && slices.Equal(sorted(a), sorted(b))
}

// hunks returns each stretch in which two strings differ.
func hunks(ref, port string) []Diff {
	var all []Diff
	a, b := wire.Runes(ref), wire.Runes(port)
	refByte, portByte := 0, 0
	skip := resync
	switch { // Where text was only dropped, or only added, a short anchor could make it look replaced.
	case subsequence(b, a, sameRune):
		skip = func(a, b []rune) (int, int) { return dropped(a, b), 0 }
	case subsequence(a, b, sameRune):
		skip = func(a, b []rune) (int, int) { return 0, dropped(b, a) }
	}
	advance := func(i, j int) {
		refByte += len(wire.String(a[:i]))
		portByte += len(wire.String(b[:j]))
		a, b = a[i:], b[j:]
	}
	for n := 0; ; n++ {
		same := 0
		for same < len(a) && same < len(b) && a[same] == b[same] {
			same++
		}
		advance(same, same)
		if len(a)+len(b) == 0 {
			return all
		}
		i, j := len(a), len(b)
		if n < maxHunks {
			i, j = skip(a, b)
		}
		d := Diff{Ref: ref, Port: port, RefByte: refByte, PortByte: portByte}
		if n == 0 {
			d.RefByte = commonPrefix(ref, port)
			d.PortByte = d.RefByte
		}
		d.RefOnly, d.PortOnly, d.Detail = surplus(a[:i], b[:j])
		switch {
		case d.RefOnly != 0 && d.PortOnly != 0:
			d.Way.Kind = OtherText
		case d.RefOnly != 0:
			d.Way.Kind = MissingText
		case d.PortOnly != 0:
			d.Way.Kind = ExtraText
		default:
			d.Way.Kind = MovedText
		}
		advance(i, j)
		d.RefEnd = min(max(refByte, d.RefByte), len(ref))
		d.PortEnd = min(max(portByte, d.PortByte), len(port))
		d.RefByte = min(d.RefByte, d.RefEnd)
		d.PortByte = min(d.PortByte, d.PortEnd)
		all = append(all, d)
	}
}

func sameRune(a, b rune) bool { return a == b }

func subsequence[T any](short, long []T, equal func(T, T) bool) bool {
	for _, r := range long {
		if len(short) > 0 && equal(short[0], r) {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// dropped returns how much to skip of long, which holds short as a subsequence and starts differently.
func dropped(long, short []rune) int {
	if extra := len(long) - len(short); slices.Equal(long[extra:], short) {
		return extra
	}
	return slices.Index(long, short[0])
}

// resync returns how much to skip of two texts that differ at their start before they agree again.
func resync(a, b []rune) (int, int) {
	if len(a) == 0 || len(b) == 0 {
		return len(a), len(b)
	}
	agree := func(i, j, anchor int) bool {
		return i <= len(a) && j <= len(b) && slices.Equal(a[i:min(len(a), i+anchor)], b[j:min(len(b), j+anchor)])
	}
	for sum := 1; sum <= nearReach; sum++ {
		for i := 0; i <= sum; i++ {
			if !agree(i, sum-i, nearAnchor) {
				continue
			}
			// Within a run of one character, a replaced one also fits as dropped.
			if n := max(i, sum-i); len(a) == len(b) && agree(n, n, nearAnchor) {
				return n, n
			}
			return i, sum - i
		}
	}
	for skip := 1; skip < min(max(len(a), len(b)), 1<<16); skip++ {
		switch {
		case agree(skip, 0, farAnchor):
			return skip, 0
		case agree(0, skip, farAnchor):
			return 0, skip
		case agree(skip, skip, farAnchor):
			return skip, skip
		}
	}
	return len(a), len(b)
}

// surplus describes the characters that one text has more of than the other. Counting needs no alignment, so two
// faults side by side read as one of them does.
func surplus(ref, port []rune) (refOnly, portOnly Classes, detail string) {
	count := map[rune]int{}
	for _, r := range ref {
		count[r]++
	}
	for _, r := range port {
		count[r]--
	}
	var refRunes, portRunes []rune
	for _, r := range slices.Sorted(maps.Keys(count)) {
		if count[r] > 0 {
			refOnly |= ClassesOf(r)
			refRunes = append(refRunes, r)
		} else if count[r] < 0 {
			portOnly |= ClassesOf(r)
			portRunes = append(portRunes, r)
		}
	}
	quote := func(runes []rune) []byte { return wire.Indent(wire.String(runes[:min(len(runes), detailRunes)]), 0) }
	return refOnly, portOnly, fmt.Sprintf("%s for %s", quote(portRunes), quote(refRunes))
}
