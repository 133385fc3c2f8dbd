package search

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// A hint makes no text or list longer than this.
const (
	maxHintedChars = 200_001
	maxHintedItems = 2000
)

// options collects the inputs that a hint could mean, and keeps one of them by their weights.
type options struct {
	*editor
	total  int
	chosen func() wire.Object
}

func (o *options) add(weight int, n node, value func() wire.Value) {
	o.total += weight
	if o.IntN(o.total) < weight {
		o.chosen = func() wire.Object { return n.with(value()) }
	}
}

// follow looks for what the reference saw among the parts of an input, and puts what it wanted there.
func (e *editor) follow(nodes []node, hint Hint) (wire.Object, bool) {
	o := options{editor: e}
	for _, n := range nodes {
		if wire.Equal(n.value, hint.Seen) && n.place != "args" && n.place != "kwargs" {
			o.add(16, n, func() wire.Value { return e.placeLast(hint.Seen, hint.Wanted) })
			continue
		}
		switch seen := hint.Seen.(type) {
		case string:
			o.inText(n, seen, hint)
		case wire.Int:
			o.asInteger(n, seen, hint.Wanted)
		}
	}
	if o.chosen == nil {
		o.guess(nodes, hint)
	}
	if o.chosen == nil {
		return nil, false
	}
	return o.chosen(), true
}

func (o *options) inText(n node, seen string, hint Hint) {
	text, isText := n.value.(string)
	wanted, wantsText := hint.Wanted.(string)
	if !isText || !wantsText {
		return
	}
	if seen == "" { // The reference has come to the end of the text, or to an empty field.
		if !n.isKey {
			o.add(2, n, func() wire.Value { return text + wanted })
			o.add(2, n, func() wire.Value { return o.gap(text).replaced(text, wanted) })
		}
		return
	}
	found := occurrences(text, seen)
	if len(found) == 0 {
		found = occurrences(lowerCase(text), lowerCase(seen))
	}
	for _, s := range found {
		weight := 1
		if isWholeRuns(text, s) {
			weight = 4
		}
		o.add(weight, n, func() wire.Value {
			wanted := casedLike(wanted, seen, s.in(text))
			if len(seen) == 1 && o.oneIn(3) { // A parser that reads one character at a time may still need this one.
				return s.replaced(text, wanted+seen)
			}
			return s.replaced(text, wanted)
		})
	}
}

// casedLike returns what is wanted in the case that the input has, if the reference saw the input in another case.
func casedLike(wanted, seen, given string) string {
	switch {
	case given == seen || wanted == "":
		return wanted
	case given == lowerCase(given):
		return lowerCase(wanted)
	case given[1:] == lowerCase(given[1:]):
		return swapCase(lowerCase(wanted[:1])) + lowerCase(wanted[1:])
	}
	return swapCase(lowerCase(wanted))
}

// isWholeRuns reports whether a span cuts no word or number.
func isWholeRuns(text string, s span) bool {
	cuts := func(at int) bool {
		return at > 0 && at < len(text) && classOf(text[at]) != other && classOf(text[at]) == classOf(text[at-1])
	}
	return !cuts(s.begin) && !cuts(s.end)
}

// asInteger looks for an integer as a length, as digits in a text, and as a character's code.
func (o *options) asInteger(n node, seenInt wire.Int, wantedValue wire.Value) {
	wantedInt, _ := wantedValue.(wire.Int)
	seen, errSeen := strconv.Atoi(string(seenInt))
	wanted, errWanted := strconv.Atoi(string(wantedInt))
	if errSeen != nil || errWanted != nil {
		return
	}
	switch v := n.value.(type) {
	case wire.Array:
		if len(v) == seen && seen > 0 && wanted >= 0 && wanted <= maxHintedItems && n.place != "args" {
			o.add(4, n, func() wire.Value { return slices.Repeat(v, wanted/seen+1)[:wanted] })
		}
	case string:
		if wanted >= 0 && wanted <= maxHintedChars && !n.isKey && len(wire.Runes(v)) == seen {
			o.add(4, n, func() wire.Value { return o.resized(v, wanted) })
		}
		for _, s := range runsOf(v, digit) {
			if number, err := strconv.Atoi(s.in(v)); err == nil && (number == seen || number == -seen) {
				o.add(6, n, func() wire.Value { return s.replaced(v, o.padded(max(wanted, -wanted), s.in(v))) })
			}
		}
		if seen >= ' ' && wanted >= 0 && wanted <= utf8.MaxRune && seen <= utf8.MaxRune {
			for _, s := range occurrences(v, string(rune(seen))) {
				o.add(2, n, func() wire.Value { return s.replaced(v, string(rune(wanted))) })
			}
		}
		if hex := strconv.FormatInt(int64(seen), 16); seen > 9 && wanted >= 0 {
			for _, s := range occurrences(lowerCase(v), hex) {
				o.add(2, n, func() wire.Value { return s.replaced(v, fmt.Sprintf("%0*x", len(hex), wanted)) })
			}
		}
	}
}

// padded spells a number with as many digits as another: always if that has leading zeros, and else at times.
func (e *editor) padded(n int, like string) string {
	if like[0] != '0' && e.oneIn(2) {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%0*d", len(like), n)
}

// resized cuts a text to so many characters, or repeats a piece of it until it has them.
func (e *editor) resized(text string, length int) string {
	runes := wire.Runes(text)
	if len(runes) >= length {
		return wire.String(runes[:length])
	}
	piece := e.piece(text)
	unit := wire.Runes(piece.in(text))
	if len(unit) == 0 {
		unit = []rune(e.word())
	}
	missing := length - len(runes)
	return text[:piece.end] + wire.String(slices.Repeat(unit, missing/len(unit)+1)[:missing]) + text[piece.end:]
}

// guess is for a hint whose Seen is nowhere in the input, because the reference worked it out.
func (o *options) guess(nodes []node, hint Hint) {
	n := o.node(nodes)
	text, isText := n.value.(string)
	seen, isSeenNumber := asFloat(hint.Seen)
	wanted, isWantedNumber := asFloat(hint.Wanted)
	switch {
	case isSeenNumber && isWantedNumber:
		o.shift(n, seen, wanted)
	case isText && hint.Token != "" && hint.Seen != nil && o.oneIn(2):
		o.add(1, n, func() wire.Value { return o.gap(text).replaced(text, hint.Token) })
	}
}

// shift moves a number or a length by as much as the reference's number was off, or scales it by as much.
func (o *options) shift(n node, seen, wanted float64) {
	const maxExact = 1 << 53
	moved := func(from float64) (float64, bool) {
		to := from + wanted - seen
		if seen != 0 && o.oneIn(2) {
			to = from * wanted / seen
		}
		return to, to > -maxExact && to < maxExact
	}
	switch v := n.value.(type) {
	case float64:
		if to, ok := moved(v); ok {
			o.add(1, n, func() wire.Value { return to })
		}
	case wire.Int:
		from, _ := asFloat(v)
		if to, ok := moved(from); ok {
			o.add(1, n, func() wire.Value { return wire.IntOf(int64(to)) })
		}
	case string:
		if numbers := runsOf(v, digit); len(numbers) > 0 && o.oneIn(2) {
			s := pick(o.editor, numbers)
			from, _ := asFloat(wire.Int(s.in(v)))
			if to, ok := moved(from); ok && to >= 0 {
				o.add(1, n, func() wire.Value { return s.replaced(v, o.padded(int(to), s.in(v))) })
			}
		} else if length := float64(len(wire.Runes(v))) + wanted - seen; length >= 0 && length <= maxEditedBytes && wanted > 8 {
			o.add(1, n, func() wire.Value { return o.resized(v, int(length)) })
		}
	}
}

func asFloat(v wire.Value) (float64, bool) {
	if n, ok := v.(wire.Int); ok {
		f, err := strconv.ParseFloat(string(n), 64)
		return f, err == nil
	}
	f, ok := v.(float64)
	return f, ok
}
