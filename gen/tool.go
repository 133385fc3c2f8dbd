package gen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Tool is a [[tool]] entry of a project file: the permission to call a tool, and what with.
type Tool struct {
	Name  string         `toml:"name"`
	Args  map[string]any `toml:"args"`  // a spec for each argument that can hold a string, and any others
	Free  []string       `toml:"free"`  // the arguments that are free text
	Needs []string       `toml:"needs"` // the programs that it runs
}

// tool is a Tool joined with its schema.
type tool struct {
	name   string
	params []parameter
	needs  []string

	// These come from the reference's code.
	words    []string
	literals *literals
	limits   []int
}

// parameter is one argument of a tool.
type parameter struct {
	field
	schema      wire.Object
	specText    string // This is its spec as JSON. It is empty if the argument is drawn from the schema.
	holdsString bool   // It can hold a string that the schema does not spell out.
	free        bool   // It is free text.
}

// toolSchema is a tool as the agent describes it to the model.
type toolSchema struct {
	name       string
	parameters wire.Object
}

// toolSchemas reads tools in the shape of Chat Completions, Anthropic Messages or Responses. Those with no name are the
// provider's own, and are skipped.
func toolSchemas(tools wire.Array) []toolSchema {
	var out []toolSchema
	for _, v := range tools {
		entry, _ := v.(wire.Object)
		if inner, ok := entry.Get("function").(wire.Object); ok {
			entry = inner
		}
		parameters, ok := entry.Get("parameters").(wire.Object)
		if !ok {
			parameters, _ = entry.Get("input_schema").(wire.Object)
		}
		if name, ok := entry.Get("name").(string); ok && findSchema(out, name) == nil {
			out = append(out, toolSchema{name, parameters})
		}
	}
	return out
}

func findSchema(schemas []toolSchema, name string) *toolSchema {
	if i := slices.IndexFunc(schemas, func(s toolSchema) bool { return s.name == name }); i >= 0 {
		return &schemas[i]
	}
	return nil
}

// params returns the arguments, with specs from their schemas. For each argument that the user must give a spec,
// needSpec says why.
func (t toolSchema) params() (params []parameter, needSpec map[string]error, err error) {
	named, required, err := properties(table{fmt.Sprintf("tool %q: its schema", t.name), t.parameters})
	needSpec = map[string]error{}
	for _, m := range named {
		c := &schemaCompiler{root: t.parameters}
		compiled, problem := c.inner("schema", m.Value)
		if problem == nil {
			problem = c.probe()
		}
		if c.holdsString {
			problem = errHoldsString
		}
		if problem != nil {
			needSpec[m.Key] = problem
		}
		schema, _ := m.Value.(wire.Object)
		params = append(params, parameter{
			field:       field{preferSmallSpec{compiled}, m.Key, !among(required, m.Key)},
			schema:      schema,
			holdsString: problem != nil,
		})
	}
	return params, needSpec, err
}

var errHoldsString = errors.New("it can hold a string, and only you know what is safe there")

// preferSmallSpec is inner with more of the integers that make sense as an offset or a limit in a small workspace.
type preferSmallSpec struct{ inner spec }

func (p preferSmallSpec) draw(s *source) wire.Value {
	small := wire.IntOf(s.below(12))
	if !s.oneIn(3) && p.allows(small) {
		return small
	}
	return p.inner.draw(s)
}

func (p preferSmallSpec) allows(v wire.Value) bool { return p.inner.allows(v) }

// specText returns a spec as JSON, in which the generators that it uses can be looked for.
func specText(raw any) string {
	v, _ := wire.From(raw)
	return string(wire.Encode(v))
}

// specs checks the entry alone, and returns its compiled specs.
func (t Tool) specs() (map[string]spec, error) {
	keys := slices.Sorted(maps.Keys(t.Args))
	specs := map[string]spec{}
	for _, key := range keys {
		var err error
		if specs[key], err = (compiler{conversation: true}).decoded("args."+key, t.Args[key]); err != nil {
			return nil, fmt.Errorf("tool %q: %w", t.Name, err)
		}
	}
	for _, key := range t.Free {
		if !slices.Contains(keys, key) {
			return nil, fmt.Errorf("tool %q: free: %q is not in args; %s", t.Name, key, cases.Suggest(key, keys))
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			unsafeToEdit := names[name].conversationOnly && name != "file-text"
			if unsafeToEdit && strings.Contains(specText(t.Args[key]), `"`+name+`"`) {
				return nil, fmt.Errorf("tool %q: free: a part of a %s may not be safe; remove %q from free",
					t.Name, name, key)
			}
		}
	}
	return specs, nil
}

func (t Tool) compile(schema toolSchema) (*tool, error) {
	specs, err := t.specs()
	if err != nil {
		return nil, err
	}
	params, needSpec, err := schema.params()
	if err != nil {
		return nil, err
	}
	var known []string
	for _, p := range params {
		known = append(known, p.key)
	}
	for _, key := range slices.Sorted(maps.Keys(specs)) {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("tool %q: args.%s: the tool's schema has no such argument; %s",
				t.Name, key, cases.Suggest(key, known))
		}
	}
	for i := range params {
		p := &params[i]
		if given, ok := specs[p.key]; ok {
			p.spec = given
			p.specText = specText(t.Args[p.key])
			p.free = slices.Contains(t.Free, p.key)
		} else if why := needSpec[p.key]; why != nil {
			guess, _ := guessSpec(t.Name, *p)
			return nil, fmt.Errorf("tool %q: the argument %q needs a spec: %w; add one to args, such as %s = %s",
				t.Name, p.key, why, tomlKey(p.key), guess)
		}
	}
	return &tool{name: t.Name, params: params, needs: t.Needs}, nil
}

// usesFile reports whether a spec must be drawn after the path that it depends on.
func usesFile(specText string) bool {
	return strings.Contains(specText, `"file-text"`) || strings.Contains(specText, `"file-regex"`)
}

// arguments draws valid arguments, in the schema's order.
func (t *tool) arguments(s *source) wire.Object {
	defer t.useLiterals(s)()
	s.state.current = ""
	s.state.needs = append(s.state.needs, t.needs...)
	values := map[string]wire.Value{}
	for _, late := range []bool{false, true} {
		for _, p := range t.params {
			s.bytesLeft = valueBytes
			if usesFile(p.specText) == late && p.isPassed(s) {
				values[p.key] = p.withSpecialText(s, p.draw(s))
			}
		}
	}
	args := wire.Object{}
	for _, p := range t.params {
		if v, ok := values[p.key]; ok {
			args = append(args, wire.Member{Key: p.key, Value: v})
		}
	}
	return args
}

// placeSpecs are the specs that say what a call works on.
var placeSpecs = []string{"workspace-path", "workspace-file", "workspace-folder", "command", "server-url"}

// isPassed decides whether a call has this argument. One that is meant to succeed has no option that could spoil it.
func (p parameter) isPassed(s *source) bool {
	switch {
	case !p.optional || s.state.aim != aimNothing && (p.free || p.uses(placeSpecs...)):
		return true
	case s.state.aim != aimSuccess && s.oneIn(2):
		return true
	case p.uses(placeSpecs...):
		s.state.touch(touchesAll) // Its default may be the whole workspace.
	}
	return false
}

// withSpecialText puts one of specialTexts into some free texts.
func (p parameter) withSpecialText(s *source, v wire.Value) wire.Value {
	text, isText := v.(string)
	if !isText || !p.free || usesFile(p.specText) || strings.Contains(p.specText, `"pool"`) || !s.oneIn(3) {
		return v
	}
	head, tail := s.cut(text)
	if special := head + pick(s, specialTexts) + " " + pick(s, specialTexts) + tail; p.allows(special) {
		return special
	}
	return v
}

// argumentsOfSpec gives valid arguments for a tool as JSON text. While entries are only being checked, it gives "{}".
type argumentsOfSpec struct{ tool string }

func (a argumentsOfSpec) draw(s *source) wire.Value {
	for _, t := range s.state.tools {
		if t.name == a.tool {
			return usualSpelling.text(t.arguments(s))
		}
	}
	return "{}"
}

func (argumentsOfSpec) allows(v wire.Value) bool { return isString(v) }
