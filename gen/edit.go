package gen

import (
	"reflect"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

// editedEvery is the share of cases, one in so many, in which an argument is an edited copy of an earlier one.
const editedEvery = 3

// editedCopySpec is the spec of an argument that has the same spec as an earlier one. Code that takes two of a kind
// mostly compares them, and two values that are drawn apart have nothing in common.
type editedCopySpec struct {
	spec
	original int // the index of the earlier argument
}

// withEditedCopies returns the spec of the last of some arguments, which are given as the project file has them.
func withEditedCopies(last spec, raw []any) spec {
	bare := func(raw any) any {
		table, _, _ := takeFlag("", raw, "optional")
		if keys, _ := table.(map[string]any); len(keys) == 1 && keys["gen"] != nil {
			return keys["gen"]
		}
		return table
	}
	for i, earlier := range slices.Backward(raw[:len(raw)-1]) {
		if _, isChoice := last.(choiceSpec); !isChoice && reflect.DeepEqual(bare(earlier), bare(raw[len(raw)-1])) {
			return editedCopySpec{last, i}
		}
	}
	return last
}

func (e editedCopySpec) draw(s *source) wire.Value {
	if e.original >= len(s.args) || !s.oneIn(editedEvery) {
		return e.spec.draw(s)
	}
	v := s.args[e.original]
	for range pick(s, []int{1, 1, 1, 2, 3, 0}) {
		if edited := s.edit(e.spec, v); e.allows(edited) {
			v = edited
		}
	}
	return v
}

// edit returns a value of a spec with one small change, which the spec may not allow.
// Only the inside of a container or of a text is edited. Any other value is drawn anew.
func (s *source) edit(of spec, v wire.Value) wire.Value {
	switch of := of.(type) {
	case textSpec:
		return s.editText(v.(string))
	case intSpec:
		n, _ := smallInt(v)
		return wire.IntOf(n + s.between(-2, 2))
	case listSpec:
		return s.editList(v.(wire.Array), of.item)
	case messagesSpec:
		return s.edit(anyMessages, v)
	case tupleSpec:
		items := slices.Clone(v.(wire.Array))
		at := s.below(len(items))
		items[at] = s.edit(of[at], items[at])
		return items
	case objectSpec:
		return s.editObject(v.(wire.Object), of)
	case dictSpec:
		return s.editDict(v.(wire.Object), of)
	case *valueSpec:
		return s.edit(oneOf([]spec{of.strings, of.arrays, of.objects}, nil), v)
	case oneOfSpec:
		if at := slices.IndexFunc(of.branches, func(branch spec) bool { return branch.allows(v) }); at >= 0 {
			return s.edit(of.branches[at], v)
		}
	case distinctSpec:
		return s.edit(of.inner, v)
	case taggedSpec:
		_, content := wire.Tag(v)
		return wire.Tagged(of.tag, s.edit(of.inner, content))
	case instanceSpec:
		_, content := wire.Tag(v)
		return wire.Tagged(of.tag, wire.Array{of.class, s.edit(of.value, content.(wire.Array)[1])})
	}
	return s.nested(of)
}

func (s *source) editText(text string) string {
	head, tail := s.cut(text)
	_, rest := s.cut(tail)
	first := prefix(tail, 1)
	switch s.below(9) {
	case 0:
		return text + textPiece(s)
	case 1:
		return s.of(head, tail, textPiece(s)+text)
	case 2:
		return head + textPiece(s) + tail
	case 3:
		return head + s.of(rest, tail[len(first):])
	case 4:
		return s.of(swapCase(text), head+swapCase(first)+tail[len(first):], strings.TrimSpace(text))
	case 5:
		lines := strings.SplitAfter(text, "\n")
		at := s.below(len(lines))
		return strings.Join(slices.Insert(slices.Delete(slices.Clone(lines), at, at+1), s.below(len(lines)), lines[at]), "")
	}
	if first != "" && strings.Contains(digits, first) {
		return head + s.chars(digits, 1) + tail[1:]
	}
	return head + drawChar(s) + tail[len(first):]
}

func (s *source) editList(items wire.Array, item spec) wire.Array {
	items = slices.Clone(items)
	way := s.below(8)
	if len(items) == 0 || way == 0 {
		return slices.Insert(items, s.below(len(items)+1), s.nested(item))
	}
	at, other := s.below(len(items)), s.below(len(items))
	switch way {
	case 1:
		return slices.Delete(items, at, at+1)
	case 2:
		return slices.Insert(items, other, items[at])
	case 3:
		items[at], items[other] = items[other], items[at]
	default:
		items[at] = s.edit(item, items[at])
	}
	return items
}

func (s *source) editObject(members wire.Object, of objectSpec) wire.Object {
	if len(of.fields) == 0 {
		return members
	}
	f := pick(s, of.fields)
	value, present := members.Lookup(f.key)
	switch {
	case !present:
		return members.With(f.key, s.nested(f.spec))
	case f.optional && s.oneIn(3):
		return members.Without(f.key)
	}
	return members.With(f.key, s.edit(f.spec, value))
}

func (s *source) editDict(members wire.Object, of dictSpec) wire.Object {
	way := s.below(6)
	if len(members) == 0 || way == 0 {
		return members.With(asText(s.nested(of.key)), s.nested(of.value))
	}
	m := pick(s, members)
	switch way {
	case 1:
		return members.Without(m.Key)
	case 2:
		return append(members.Without(m.Key), m)
	case 3:
		return members.With(m.Key, s.nested(of.value))
	}
	return members.With(m.Key, s.edit(of.value, m.Value))
}
