package fingerprint

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
)

const (
	// maxWords bounds the words that a shrunk input needs, and maxFeatureWords those that are noted of any input.
	maxWords        = 4
	maxFeatureWords = 64
	// wordPrefix begins a need that is a word in the input's text.
	wordPrefix = "word:"
)

// Traits is what stands out in an input: kinds of character, sizes, kinds of number, tools called.
// The shrinker makes plain all that it can, so the traits of a shrunk input are what the bug needs.
type Traits struct {
	names []string // sorted
	text  string   // all of the input's text, in which words are looked for
}

var word = regexp.MustCompile(`[A-Za-z]+`)

// TraitsOf describes a case.
func TraitsOf(c cases.Case) Traits {
	var d describer
	if c.Script != nil {
		d.script(c.Script)
	} else {
		d.arguments(c.Args, c.Kwargs)
	}
	for _, call := range c.Calls {
		d.names = append(d.names, "method:"+call.Method)
		d.arguments(call.Args, call.Kwargs)
	}
	for _, name := range d.classes.Names() {
		if name != "lower" { // The plain filler is a lower-case letter.
			d.names = append(d.names, name)
		}
	}
	slices.Sort(d.names)
	return Traits{slices.Compact(d.names), d.text.String()}
}

// Needs returns the traits of a shrunk input, with the words that could not be made plain.
func (t Traits) Needs() []string {
	words := t.words(maxWords + 1)
	if len(words) > maxWords { // It did not shrink, and its words mean nothing.
		words = nil
	}
	return slices.Concat(t.names, words)
}

// Features returns the traits of any input, with its first words. Whatever Implies finds in them, the input has.
func (t Traits) Features() []string { return slices.Concat(t.names, t.words(maxFeatureWords)) }

// words returns up to limit different words, without the filler at their ends.
func (t Traits) words(limit int) []string {
	var words []string
	for text := t.text; len(words) < limit; {
		at := word.FindStringIndex(text)
		if at == nil {
			break
		}
		w := strings.Trim(text[at[0]:at[1]], "aA")
		if w != "" && !slices.Contains(words, wordPrefix+w) {
			words = append(words, wordPrefix+w)
		}
		text = text[at[1]:]
	}
	return words
}

// Implies reports whether an input with some features has a need.
func Implies(features []string, need string) bool {
	w, isWord := strings.CutPrefix(need, wordPrefix)
	return slices.ContainsFunc(features, func(feature string) bool {
		longer, featureIsWord := strings.CutPrefix(feature, wordPrefix)
		return feature == need || isWord && featureIsWord && strings.Contains(longer, w)
	})
}

// isSize reports whether a need is only about the number of bytes, items or keys.
func isSize(need string) bool {
	what, _, _ := strings.Cut(need, ">=")
	return slices.Contains([]string{"bytes", "items", "keys", "empty", "no-items", "no-keys"}, what)
}

// Names returns the traits without the words, in order.
func (t Traits) Names() []string { return slices.Clip(t.names) }

// Key returns a text that is equal for two inputs with the same traits, whatever their words.
func (t Traits) Key() string { return strings.Join(t.names, " ") }

// isPunctuation reports whether a need is a punctuation mark.
func isPunctuation(need string) bool { return len(need) == 1 }

// Has reports whether the input has one of the traits that Needs gives.
func (t Traits) Has(need string) bool {
	if w, ok := strings.CutPrefix(need, wordPrefix); ok {
		return strings.Contains(t.text, w)
	}
	_, found := slices.BinarySearch(t.names, need)
	return found
}

// HasAll reports whether the input has every one of the traits.
func (t Traits) HasAll(needs []string) bool {
	return !slices.ContainsFunc(needs, func(need string) bool { return !t.Has(need) })
}

type describer struct {
	names   []string
	classes compare.Classes
	text    strings.Builder
}

func (d *describer) size(what string, n int, steps ...int) {
	for _, step := range steps {
		if n >= step {
			d.names = append(d.names, what+">="+strconv.Itoa(step))
		}
	}
}

func (d *describer) flag(name string, set bool) {
	if set {
		d.names = append(d.names, name)
	}
}

func (d *describer) arguments(args wire.Array, kwargs wire.Object) {
	for _, arg := range args {
		d.value(arg)
	}
	for _, m := range kwargs {
		d.names = append(d.names, "keyword:"+m.Key)
		d.value(m.Value)
	}
}

func (d *describer) value(v wire.Value) {
	if kind, inner := wire.Tag(v); kind != "" {
		d.names = append(d.names, kind)
		v = inner
	}
	switch v := v.(type) {
	case nil:
		d.flag("null", true)
	case bool:
		d.flag(strconv.FormatBool(v), true)
	case string:
		for _, r := range wire.Runes(v) {
			d.classes |= compare.ClassesOf(r)
		}
		d.flag("empty", v == "")
		d.size("bytes", len(v), 16, 256, 4096)
		d.text.WriteString(v + "\n")
	case wire.Int:
		n, _ := new(big.Int).SetString(string(v), 10)
		d.flag("zero", n.Sign() == 0)
		d.flag("negative", n.Sign() < 0)
		d.size("bits", n.BitLen(), 8, 32, 54, 64)
	case float64:
		d.flag("float", true)
		d.flag("zero", v == 0)
		d.flag("negative", math.Signbit(v))
		d.flag("not-finite", math.IsNaN(v) || math.IsInf(v, 0))
		d.flag("huge", math.Abs(v) >= 1e6)
		d.flag("tiny", v != 0 && math.Abs(v) < 1e-3)
	case wire.Array:
		d.flag("no-items", len(v) == 0)
		d.size("items", len(v), 2, 16)
		for _, item := range v {
			d.value(item)
		}
	case wire.Object:
		d.flag("no-keys", len(v) == 0)
		d.size("keys", len(v), 2)
		for _, m := range v {
			d.value(m.Key)
			d.value(m.Value)
		}
	}
}

func (d *describer) script(s *cases.Script) {
	for i := range s.Replies {
		r := &s.Replies[i]
		for _, call := range r.Calls {
			d.names = append(d.names, "tool:"+call.Name)
		}
		d.flag("status:"+strconv.Itoa(r.Status), r.Status != 0)
		d.flag("raw", r.Raw != nil || r.Deltas != nil)
	}
	d.flag("asks", s.Approve != nil && !*s.Approve)
}
