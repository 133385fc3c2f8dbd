package fingerprint

import (
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// maxForms is the number of fingerprints past which the nearest two are joined, so that a rule stays short.
const maxForms = 5

// Merge returns a few fingerprints that cover all that the given ones do. The first covers the first of those.
func Merge(all []Fingerprint) []Fingerprint {
	var forms []Fingerprint
	for _, f := range all {
		forms = append(forms, f)
		for joinNearest(&forms) {
		}
	}
	return forms
}

// Widen adds the forms that a difference took on further seeds. If those are new, yet other seeds will show yet others,
// so the forms then keep only what the bug needs, and not the characters that it happened to touch.
// A parser's bug may show on "1 feb 1" and on "1/feb/1". Its needs then tell only how its inputs are often spelt,
// so the forms lose all such needs.
func Widen(known, seen []Fingerprint) []Fingerprint {
	all := slices.Concat(known, seen)
	respelt := slices.ContainsFunc(all, func(f Fingerprint) bool { return slices.ContainsFunc(all, f.isRespeltIn) })
	if forms := Merge(all); !respelt && slices.EqualFunc(forms, known, sameForm) {
		return forms
	}
	var loose []Fingerprint
	for _, f := range all {
		f = f.Loosened()
		if respelt {
			f.Needs = slices.DeleteFunc(slices.Clone(f.Needs), isSpelling)
		}
		if i := slices.IndexFunc(loose, f.looksLike); i >= 0 {
			loose[i] = loose[i].Join(f)
		} else {
			loose = append(loose, f)
		}
	}
	return Merge(loose)
}

// isRespeltIn reports whether two forms look alike, and each needs some spelling that the other does not.
func (f Fingerprint) isRespeltIn(other Fingerprint) bool {
	lacks := func(a, b Fingerprint) bool {
		return slices.ContainsFunc(a.Needs, func(need string) bool { return isSpelling(need) && !slices.Contains(b.Needs, need) })
	}
	return f.looksLike(other) && lacks(f, other) && lacks(other, f)
}

// isSpelling reports whether a need is about the words, the marks or the length of plain text.
func isSpelling(need string) bool {
	return isPunctuation(need) || isSize(need) || strings.HasPrefix(need, wordPrefix) || need == "space" || need == "upper"
}

// LookAlike reports whether a form of one list and a form of the other differ in little but their needs.
func LookAlike(a, b []Fingerprint) bool {
	return slices.ContainsFunc(a, func(f Fingerprint) bool { return slices.ContainsFunc(b, f.looksLike) })
}

func (f Fingerprint) looksLike(other Fingerprint) bool {
	sameFamily := f.wayFamily() != AnyWay && f.wayFamily() == other.wayFamily()
	sameWay := f.Way == other.Way || sameFamily || f.Way == AnyWay || other.Way == AnyWay
	return f.Channel == other.Channel && f.area() == other.area() && sameWay
}

// sameForm leaves out the family, which a report does not hold.
func sameForm(a, b Fingerprint) bool {
	return wire.Equal(Encode([]Fingerprint{a}), Encode([]Fingerprint{b}))
}

// joinNearest joins two forms that are one in all but detail, or the nearest two if there are too many.
// It reports whether it did.
func joinNearest(forms *[]Fingerprint) bool {
	all := *forms
	best, keep, drop := unrelated, 0, 0
	for i := range all {
		for j := i + 1; j < len(all); j++ {
			if d := distance(all[i], all[j]); d < best {
				best, keep, drop = d, i, j
			}
		}
	}
	if best == unrelated || best > 0 && len(all) <= maxForms {
		return false
	}
	all[keep] = all[keep].Join(all[drop])
	*forms = slices.Delete(all, drop, drop+1)
	return true
}

// unrelated is the distance between two fingerprints that cannot be joined.
const unrelated = 1 << 30

// distance says how much more than two fingerprints their join would cover.
func distance(a, b Fingerprint) int {
	if a.Channel != b.Channel {
		return unrelated
	}
	joined := a.Join(b)
	d := 0
	add := func(cost int, lost bool) {
		if lost {
			d += cost
		}
	}
	add(1, a.area() != b.area())
	add(2, len(joined.Needs) < min(len(a.Needs), len(b.Needs)))
	add(4, len(joined.Needs) == 0 && len(a.Needs)+len(b.Needs) > 0)
	add(8, a.Trigger != b.Trigger || a.Outcome != b.Outcome)
	add(1, a.Channel != cases.Result && a.Changes != "" && b.Changes != "" && a.Changes != b.Changes)
	add(1, a.Channel != cases.Result && joined.Way == AnyWay && a.Way != AnyWay && b.Way != AnyWay)
	return d
}

// area returns the part of the place that tells forms apart. In a result that is only its start, such as ok or error.
func (f Fingerprint) area() string {
	if f.Channel != cases.Result {
		return f.Place
	}
	start, _, _ := strings.Cut(f.Place, ".")
	return start
}
