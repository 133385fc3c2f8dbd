package compare

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const (
	// maxPaired bounds the members of one object that are each tried against each.
	maxPaired = 32
	// minRandomName is the least length of a word, and minRandomNumber of a number, that may be a random name.
	minRandomName   = 8
	minRandomNumber = 4
)

// pairNames gives the same key to members whose names are drawn at random, such as two files named by a uuid, so that
// their values are compared. In that key, stars stand for the random part.
func (w *walker) pairNames(s spot, ref, port wire.Object) (wire.Object, wire.Object) {
	var patterns []*regexp.Regexp
	for _, m := range w.Masks {
		if m.pairsNames() && m.at(w.channel, s) {
			patterns = append(patterns, m.pattern)
			w.hit(m)
		}
	}
	ref, port = w.dropHidden(s, ref, port)
	inRef, inPort := unshared(ref, port), unshared(port, ref)
	for _, a := range inRef[:min(len(inRef), maxPaired)] {
		for _, b := range inPort[:min(len(inPort), maxPaired)] {
			if starred(a, patterns, 1) != a && starred(b, patterns, 1) != b || w.fromInput(a) {
				continue
			}
			if pattern := NamePattern(w.channel, a, b); pattern != "" {
				at := commonPrefix(a, b)
				w.add(s, Diff{Way: Way{Kind: OtherName}, Ref: a, Port: b, RefByte: at, PortByte: at})
				patterns = append(patterns, regexp.MustCompile(pattern))
			}
		}
	}
	if patterns == nil {
		return ref, port
	}
	sorted := w.Mode != Exact || s.path == "" && slices.Contains(sortedChannels, w.channel)
	if sorted {
		ref, port = w.lineUp(s, ref, port, patterns)
	}
	return renamed(ref, patterns, sorted), renamed(port, patterns, sorted)
}

// sortedChannels are objects whose keys the runner has sorted.
var sortedChannels = []cases.Channel{cases.Files, cases.Rows, cases.Audit}

func (w *walker) fromInput(key string) bool { return bytes.Contains(w.Input, wire.Encode(key)) }

// unshared returns the keys of o that other lacks.
func unshared(o, other wire.Object) []string {
	at := positions(other)
	var names []string
	for _, m := range o {
		if _, shared := at[m.Key]; !shared {
			names = append(names, m.Key)
		}
	}
	return names
}

// dropHidden removes pairs of a missing and an extra member that one plain mask covers, as "logs/*" may.
func (w *walker) dropHidden(s spot, ref, port wire.Object) (wire.Object, wire.Object) {
	for _, m := range w.Masks {
		if m.pattern != nil || m.Way != "" {
			continue
		}
		outside := func(key string) bool { return !m.at(w.channel, s.key(key, true)) }
		a := slices.DeleteFunc(unshared(ref, port), outside)
		b := slices.DeleteFunc(unshared(port, ref), outside)
		for i := range min(len(a), len(b)) {
			ref, port = ref.Without(a[i]), port.Without(b[i])
			w.hit(m)
		}
	}
	return ref, port
}

// NamePattern returns a pattern with a group for each part in which two names differ, or "" unless each of those
// parts looks drawn at random.
func NamePattern(channel cases.Channel, a, b string) string {
	parts := variedParts(a, b)
	for _, part := range parts {
		length := part.end - part.start
		isFileName := slices.Contains(sortedChannels, channel) && strings.HasPrefix(part.shape, `\w{`) &&
			length >= minRandomName && strings.ContainsAny(a+b, "0123456789")
		if part.loose && !isFileName || length < minRandomNumber {
			return ""
		}
	}
	re, err := regexp.Compile(patternOf(a, parts, "(%s)"))
	if patterns := []*regexp.Regexp{re}; err != nil || starred(a, patterns, 1) != starred(b, patterns, 1) {
		return ""
	}
	return re.String()
}

// starred returns a name with so many stars for each group of each match, or for the whole match if it has no group.
func starred(name string, patterns []*regexp.Regexp, stars int) string {
	for _, re := range patterns {
		for _, match := range slices.Backward(re.FindAllStringSubmatchIndex(name, -1)) {
			if len(match) > 2 {
				match = match[2:]
			}
			limit := len(name)
			for i := len(match) - 2; i >= 0; i -= 2 {
				if start, end := match[i], match[i+1]; start >= 0 && end <= limit {
					name = name[:start] + strings.Repeat("*", stars) + name[end:]
					limit = start
				}
			}
		}
	}
	return name
}

// renamed stars the keys of an object. Of keys that would be the same, each later one gets more stars.
func renamed(o wire.Object, patterns []*regexp.Regexp, sorted bool) wire.Object {
	out := slices.Clone(o)
	seen := map[string]int{}
	for i, m := range o {
		key := starred(m.Key, patterns, 1)
		seen[key]++
		out[i].Key = starred(m.Key, patterns, seen[key])
	}
	if sorted {
		slices.SortStableFunc(out, func(a, b wire.Member) int { return strings.Compare(a.Key, b.Key) })
	}
	return out
}

// lineUp orders two objects whose order means nothing, so that among members of one starred name, those that match
// have the same rank.
func (w *walker) lineUp(s spot, ref, port wire.Object, patterns []*regexp.Regexp) (wire.Object, wire.Object) {
	type member struct {
		wire.Member
		name, value string
	}
	ordered := func(o wire.Object) []member {
		var members []member
		for _, m := range o {
			members = append(members, member{m, starred(m.Key, patterns, 1), string(wire.Encode(m.Value))})
		}
		slices.SortStableFunc(members, func(a, b member) int {
			return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.value, b.value))
		})
		return members
	}
	options := w.Options
	options.CountHits = false
	var matched, rest Both[wire.Object]
	left := ordered(port)
	for _, a := range ordered(ref) {
		first, _ := slices.BinarySearchFunc(left, a, func(x, y member) int { return strings.Compare(x.name, y.name) })
		i := slices.IndexFunc(left[first:min(len(left), first+maxPaired)], func(b member) bool {
			trial := walker{Options: options, channel: w.channel, calls: map[string]call{}}
			if a.name == b.name {
				trial.value(s.key(a.name, true), a.Value, b.Value, 0)
			}
			return a.name == b.name && len(trial.diffs) == 0
		})
		if i < 0 {
			rest.Ref = append(rest.Ref, a.Member)
			continue
		}
		matched.Ref = append(matched.Ref, a.Member)
		matched.Port = append(matched.Port, left[first+i].Member)
		left = slices.Delete(left, first+i, first+i+1)
	}
	for _, b := range left {
		rest.Port = append(rest.Port, b.Member)
	}
	return append(matched.Ref, rest.Ref...), append(matched.Port, rest.Port...)
}
