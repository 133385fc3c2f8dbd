package gen

import (
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Invalid calls keep one rule: a string that is not free text is passed whole or not at all, and nothing takes its
// place that an agent could mistake for a host or a command.

func (t *tool) validCall(s *source) cases.Call {
	return cases.Call{Name: t.name, Arguments: spell(s, t.arguments(s))}
}

// spell writes arguments as JSON, in varied order and spelling.
func spell(s *source, args wire.Object) string {
	if s.oneIn(5) {
		shuffle(s, args)
	}
	return drawSpelling(s).text(args)
}

// invalidCall returns a call that the schema forbids, or that is only just within it.
func (t *tool) invalidCall(s *source) cases.Call {
	args := t.arguments(s)
	if slices.ContainsFunc(t.params, func(p parameter) bool { return p.optional && p.uses(placeSpecs...) }) {
		s.state.touch(touchesAll) // The call may lose that argument, whose default may be the whole workspace.
	}
	call := cases.Call{Name: t.name}
	switch way := s.below(10); {
	case way == 0:
		call.Arguments = s.of("{}", "{}", "", "", " ", "null", "[]")
	case way == 1:
		call.Arguments = t.broken(s, args)
	case way == 2 || len(t.params) == 0:
		key := s.of("unknown_argument", "inconnu_é")
		call.Arguments = spell(s, args.With(key, pick(s, wire.Array{nil, true, wire.Int("1")})))
	default:
		call.Arguments = spell(s, pick(s, t.params).withFault(s, args))
	}
	return call
}

// refusedCall returns a call that no tool can carry out.
func (t *tool) refusedCall(s *source) cases.Call {
	args := t.arguments(s)
	required := slices.DeleteFunc(slices.Clone(t.params), func(p parameter) bool { return p.optional })
	if len(required) == 0 {
		return cases.Call{Name: t.name, Arguments: "{unquoted: 1}"}
	}
	return cases.Call{Name: t.name, Arguments: spell(s, args.Without(pick(s, required).key))}
}

// withFault returns the arguments with a fault in this one.
func (p parameter) withFault(s *source, args wire.Object) wire.Object {
	text, isText := args.Get(p.key).(string)
	outside := p.outOfRange()
	switch way := s.below(10); {
	case way < 3 && len(outside) > 0:
		return args.With(p.key, pick(s, outside))
	case way < 3 && p.free && isText:
		head, tail := s.cut(text)
		return args.With(p.key, s.of("", head+s.surrogate()+tail, head+s.surrogate()+tail))
	case way == 3:
		return args.With(p.key, nil)
	case way == 4:
		return append(args, wire.Member{Key: p.key, Value: p.draw(s)}) // The key is repeated.
	case way < 8 && !p.optional:
		return args.Without(p.key)
	}
	wrong := wire.Array{wire.Array{}, wire.Object{}}
	switch {
	case !p.holdsString:
		wrong = append(wrong, "30", "", 30.0, 30.5, true, wire.Int("30"))
	case p.free || strings.Contains(p.specText, `"workspace-`):
		s.state.touch(touchesStray)
		wrong = append(wrong, wire.Int("12345"), 1.5)
	}
	return args.With(p.key, pick(s, wrong))
}

// outOfRange returns values just outside the schema's own limits.
func (p parameter) outOfRange() (values wire.Array) {
	for _, limit := range []struct {
		key  string
		step int
	}{{"minimum", -1}, {"maximum", 1}, {"exclusiveMinimum", 0}, {"exclusiveMaximum", 0}} {
		if n, ok := smallInt(p.schema.Get(limit.key)); ok {
			values = append(values, wire.IntOf(n+limit.step))
		} else if f, ok := p.schema.Get(limit.key).(float64); ok {
			values = append(values, f+float64(limit.step))
		}
	}
	if n, ok := smallInt(p.schema.Get("maxLength")); ok && p.free && n >= 0 && n < maxTargetLength {
		values = append(values, strings.Repeat("é", n+1))
	}
	if p.schema.Get("enum") != nil {
		values = append(values, "not in the enum")
	}
	return values
}

// broken returns arguments that are not JSON. An agent that repairs them still gets whole strings.
func (t *tool) broken(s *source, args wire.Object) string {
	text := usualSpelling.text(args)
	open := strings.TrimSuffix(text, "}")
	if len(args) > 0 && s.oneIn(2) {
		last := args[len(args)-1]
		value, isText := last.Value.(string)
		if isText && slices.ContainsFunc(t.params, func(p parameter) bool { return p.free && p.key == last.Key }) {
			head, _ := s.cut(value)
			return strings.TrimSuffix(usualSpelling.text(args.With(last.Key, head)), `"}`)
		}
	}
	return s.of(open, open+",}", text+"}", text+text, text+" x", "```json\n"+text+"\n```", "{", `{"`, "{unquoted: 1}")
}
