package gen

import (
	"slices"

	"taidiff/cases/wire"
)

// listSpec gives arrays of items. Some items are copies of earlier ones.
type listSpec struct {
	item  spec
	count bounds
}

func (l listSpec) draw(s *source) wire.Value {
	items := wire.Array{}
	s.repeat(l.count, func() {
		// The choice comes first, so that an item has the same draws after rapid has removed those before it.
		if !s.oneIn(10) || len(items) == 0 || s.bytesLeft <= 0 {
			items = append(items, s.nested(l.item))
			return
		}
		copied := deepCopy(pick(s, items))
		s.bytesLeft -= len(wire.Encode(copied)) // Copies of copies would otherwise double at each level.
		items = append(items, copied)
	})
	return items
}

func (l listSpec) allows(v wire.Value) bool {
	items, ok := v.(wire.Array)
	refused := func(item wire.Value) bool { return !l.item.allows(item) }
	return ok && l.count.has(len(items)) && !slices.ContainsFunc(items, refused)
}

func (l listSpec) requiredRef() int {
	if l.count.min == 0 {
		return 0
	}
	return requiredRef(l.item)
}

func deepCopy(v wire.Value) wire.Value {
	return mapStrings(v, func(text string) wire.Value { return text })
}

// distinctSpec gives the arrays of inner without their repeated items. That can make an array too short for inner,
// so it needs a filter if inner has a minimum.
type distinctSpec struct{ inner spec }

func (d distinctSpec) draw(s *source) wire.Value { return distinct(d.inner.draw(s)) }

func (d distinctSpec) allows(v wire.Value) bool {
	return d.inner.allows(v) && len(distinct(v)) == sizeOf(v)
}

func (d distinctSpec) requiredRef() int { return requiredRef(d.inner) }

// distinct returns an array without its repeats. As in JSON Schema, 1.0 repeats 1.
func distinct(array wire.Value) wire.Array {
	items, _ := array.(wire.Array)
	seen := map[wire.Value]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(v wire.Value) bool {
		var key wire.Value = string(wire.Encode(v))
		if f, ok := asFloat(v); ok {
			key = f
		}
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// tupleSpec gives arrays with one item for each of its specs.
type tupleSpec []spec

func (parts tupleSpec) draw(s *source) wire.Value {
	items := make(wire.Array, len(parts))
	for i, part := range parts {
		items[i] = s.nested(part)
	}
	return items
}

func (parts tupleSpec) allows(v wire.Value) bool {
	items, ok := v.(wire.Array)
	return ok && slices.EqualFunc(parts, items, spec.allows)
}

func (parts tupleSpec) requiredRef() int {
	level := 0
	for _, part := range parts {
		level = max(level, requiredRef(part))
	}
	return level
}

// taggedSpec gives the values of inner as a Python type that JSON lacks, such as a set.
type taggedSpec struct {
	tag   string
	inner spec
}

func (t taggedSpec) draw(s *source) wire.Value { return wire.Tagged(t.tag, t.inner.draw(s)) }

func (t taggedSpec) allows(v wire.Value) bool {
	tag, content := wire.Tag(v)
	return tag == t.tag && t.inner.allows(content)
}

// field is one named key of an object, with the spec of its value.
type field struct {
	spec
	key      string
	optional bool
}

// objectSpec gives objects with its fields, in order.
type objectSpec struct {
	fields []field
	others spec // If it is set, other keys with such values are allowed. They are never drawn.
}

func (o objectSpec) draw(s *source) wire.Value {
	members := wire.Object{}
	// A branch may need many optional keys at once, which even odds for each would seldom give.
	whole := len(o.fields) > 2 && s.state == nil && s.oneIn(4)
	for _, f := range o.fields {
		if !f.optional || s.recursions < maxRecursions && (whole || s.oneIn(2)) {
			members = append(members, wire.Member{Key: f.key, Value: s.nested(f.spec)})
		}
	}
	return members
}

func (o objectSpec) allows(v wire.Value) bool {
	members, ok := v.(wire.Object)
	if !ok {
		return false
	}
	for _, f := range o.fields {
		if _, present := members.Lookup(f.key); !present && !f.optional {
			return false
		}
	}
	for _, m := range members {
		value := o.others
		if i := slices.IndexFunc(o.fields, func(f field) bool { return f.key == m.Key }); i >= 0 {
			value = o.fields[i].spec
		}
		if value == nil || !value.allows(m.Value) {
			return false
		}
	}
	return hasPlainKeys(members)
}

func (o objectSpec) requiredRef() int {
	level := 0
	for _, f := range o.fields {
		if !f.optional {
			level = max(level, requiredRef(f.spec))
		}
	}
	return level
}

// hasPlainKeys reports whether no key is repeated or reserved.
func hasPlainKeys(members wire.Object) bool {
	seen := make(map[string]bool, len(members))
	for _, m := range members {
		if seen[m.Key] || !isKey(m.Key) {
			return false
		}
		seen[m.Key] = true
	}
	return true
}

// dictSpec gives objects with drawn keys. It can run out of new keys, so it needs a filter if count has a minimum.
type dictSpec struct {
	key, value spec
	count      bounds
}

func (d dictSpec) draw(s *source) wire.Value {
	members := wire.Object{}
	seen := map[string]bool{}
	tries := filterTries
	s.repeat(d.count, func() {
		tries += 2
		for tries > 0 {
			tries--
			key := asText(s.nested(d.key))
			if !seen[key] && isKey(key) {
				seen[key] = true
				members = append(members, wire.Member{Key: key, Value: s.nested(d.value)})
				return
			}
		}
	})
	return members
}

func (d dictSpec) allows(v wire.Value) bool {
	members, ok := v.(wire.Object)
	refused := func(m wire.Member) bool { return !allowsText(d.key, m.Key) || !d.value.allows(m.Value) }
	return ok && d.count.has(len(members)) && hasPlainKeys(members) && !slices.ContainsFunc(members, refused)
}
