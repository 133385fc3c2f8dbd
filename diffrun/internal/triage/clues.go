package triage

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/search"
)

// A clue is one fact about a case. It is a search.Feature of the reference, such as a statement that ran or how a
// comparison came out. Or it is a trait of the input, such as a non-ASCII letter at the end of the second argument.
type clue uint64

const (
	// repeated marks the clue of doing something more than once.
	repeated clue = 1 << 63
	// paired marks the clue of having both clues of a pair. The rest of it is the pair's index.
	paired clue = 1 << 62
	// inputClues is the number of values that are left for the input's clues. No place in the reference has one.
	inputClues = 1 << 26
	// characterClues is where those of them begin that each stand for one character in one argument.
	characterClues = inputClues / 2
)

func (c clue) isOfInput() bool { return c < inputClues }

func (c clue) isPair() bool { return c&paired != 0 }

func (c clue) isCharacter() bool { return c.isOfInput() && c >= characterClues }

// isBranch reports whether the clue tells where the reference went, and not how often or how narrowly.
func (c clue) isBranch() bool {
	return !c.isOfInput() && c&(repeated|paired) == 0 && !search.Feature(c).IsAmount()
}

// clues is a sorted set.
type clues []clue

func (all clues) has(c clue) bool {
	_, found := slices.BinarySearch(all, c)
	return found
}

// ofInput returns the input's clues, which come first.
func (all clues) ofInput() clues {
	end, _ := slices.BinarySearch(all, inputClues)
	return all[:end]
}

// cluesOf returns the clues of a case, given what the reference did with it. The trace may be empty.
func cluesOf(c cases.Case, trace search.Trace) clues {
	var all clues
	for _, hit := range trace.Hits {
		if hit.Feature.IsOutcome() {
			continue
		}
		all = append(all, clue(hit.Feature))
		if hit.Count > 1 {
			all = append(all, clue(hit.Feature)|repeated)
		}
	}
	add := func(where string, traits []string) {
		for _, trait := range traits {
			all = append(all, clue(crc32.ChecksumIEEE([]byte(where+" "+trait))%characterClues))
		}
	}
	for i, arg := range c.Args {
		add(strconv.Itoa(i), traitsOf(arg))
		for _, r := range allText(arg) {
			all = append(all, characterClues+(clue(i)<<21|clue(r))%characterClues)
		}
	}
	add("others", fingerprint.TraitsOf(cases.Case{Kwargs: c.Kwargs, Calls: c.Calls}).Names())
	slices.Sort(all)
	return slices.Compact(all)
}

// rareSpaces holds the sets of characters that ports leave out when they split or trim a text.
// Without these, each of their members would take the blame for itself.
var rareSpaces = map[string]func(rune) bool{
	"rare space":      func(r rune) bool { return isPythonSpace(r) && r != ' ' && r != '\n' },
	"very rare space": func(r rune) bool { return isPythonSpace(r) && !strings.ContainsRune(" \t\r\n", r) },
	"rare line end":   func(r rune) bool { return strings.ContainsRune("\v\f\x1c\x1d\x1e\u0085\u2028\u2029", r) },
}

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1C && r <= 0x1F }

// traitsOf describes one argument. Ports often treat the ends of a text wrongly, and its rarer kinds of space.
func traitsOf(arg wire.Value) []string {
	traits := fingerprint.TraitsOf(cases.Case{Args: wire.Array{arg}}).Names()
	all := allText(arg)
	for trait, has := range rareSpaces {
		if strings.ContainsFunc(all, has) {
			traits = append(traits, trait)
		}
	}
	text, _ := arg.(string)
	if text == "" {
		return traits
	}
	runes := wire.Runes(text)
	for _, class := range compare.ClassesOf(runes[0]).Names() {
		traits = append(traits, "first "+class)
	}
	for _, class := range compare.ClassesOf(runes[len(runes)-1]).Names() {
		traits = append(traits, "last "+class)
	}
	return traits
}
