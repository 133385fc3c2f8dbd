package gen

import (
	"slices"

	"taidiff/cases/wire"
)

func list(item spec, b bounds) spec {
	out := spec{
		draw: func(s *source) wire.Value {
			items := make(wire.Array, s.count(b))
			for i := range items {
				if i > 0 && s.oneIn(10) && s.room > 0 {
					items[i] = deepCopy(items[s.below(i)])
					s.room -= len(wire.Encode(items[i])) // Copies of copies would otherwise double at each level.
				} else {
					items[i] = s.nested(item.draw)
				}
			}
			return items
		},
		allows: func(v wire.Value) bool {
			items, ok := v.(wire.Array)
			return ok && b.has(len(items)) && !slices.ContainsFunc(items, func(v wire.Value) bool { return !item.allows(v) })
		},
	}
	if b.min > 0 {
		out.loop = item.loop
	}
	return out
}

// withoutRepeats drops the repeated items of a list.
func withoutRepeats(inner spec) spec {
	return spec{
		draw:   func(s *source) wire.Value { return distinct(inner.draw(s)) },
		allows: func(v wire.Value) bool { return inner.allows(v) && len(distinct(v)) == len(v.(wire.Array)) },
	}
}

func deepCopy(v wire.Value) wire.Value {
	switch v := v.(type) {
	case wire.Array:
		out := make(wire.Array, len(v))
		for i := range v {
			out[i] = deepCopy(v[i])
		}
		return out
	case wire.Object:
		out := make(wire.Object, len(v))
		for i, m := range v {
			out[i] = wire.Member{Key: m.Key, Value: deepCopy(m.Value)}
		}
		return out
	}
	return v
}

func tuple(parts []spec) spec {
	out := spec{
		draw: func(s *source) wire.Value {
			items := make(wire.Array, len(parts))
			for i, part := range parts {
				items[i] = s.nested(part.draw)
			}
			return items
		},
		allows: func(v wire.Value) bool {
			items, ok := v.(wire.Array)
			return ok && slices.EqualFunc(parts, items, func(part spec, v wire.Value) bool { return part.allows(v) })
		},
	}
	for _, part := range parts {
		out.loop = max(out.loop, part.loop)
	}
	return out
}

func tagged(kind string, inner spec) spec {
	return spec{
		draw: func(s *source) wire.Value { return wire.Tagged(kind, inner.draw(s)) },
		allows: func(v wire.Value) bool {
			got, content := wire.Tag(v)
			return got == kind && inner.allows(content)
		},
	}
}

// field is one named key of an object.
type field struct {
	spec
	key      string
	optional bool
}

// object gives objects with the fields in order. Other keys are allowed, but never drawn, if there is a spec for them.
func object(fields []field, others *spec) spec {
	out := spec{
		draw: func(s *source) wire.Value {
			members := wire.Object{}
			for _, f := range fields {
				if !f.optional || s.loops < maxLoops && s.oneIn(2) {
					members = append(members, wire.Member{Key: f.key, Value: s.nested(f.draw)})
				}
			}
			return members
		},
		allows: func(v wire.Value) bool {
			members, ok := v.(wire.Object)
			return ok && allowsMembers(fields, others, members)
		},
	}
	for _, f := range fields {
		if !f.optional {
			out.loop = max(out.loop, f.loop)
		}
	}
	return out
}

func allowsMembers(fields []field, others *spec, members wire.Object) bool {
	for _, f := range fields {
		if _, ok := members.Lookup(f.key); !ok && !f.optional {
			return false
		}
	}
	for _, m := range members {
		rule := others
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == m.Key }); i >= 0 {
			rule = &fields[i].spec
		}
		if rule == nil || !rule.allows(m.Value) {
			return false
		}
	}
	return hasPlainKeys(members)
}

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

// dict gives objects with drawn keys. It can fall short of b.min if there are few keys, so such a dict needs a filter.
func dict(key, value spec, b bounds) spec {
	return spec{
		draw: func(s *source) wire.Value {
			n := s.count(b)
			members, seen := wire.Object{}, map[string]bool{}
			for tries := 2*n + filterTries; len(members) < n && tries > 0; tries-- {
				if name := asText(s.nested(key.draw)); !seen[name] && isKey(name) {
					seen[name], members = true, append(members, wire.Member{Key: name, Value: s.nested(value.draw)})
				}
			}
			return members
		},
		allows: func(v wire.Value) bool {
			members, ok := v.(wire.Object)
			return ok && b.has(len(members)) && hasPlainKeys(members) &&
				!slices.ContainsFunc(members, func(m wire.Member) bool { return !key.allowsText(m.Key) || !value.allows(m.Value) })
		},
	}
}
