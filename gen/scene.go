package gen

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// sceneTries is how often a scene's variables are drawn in search of a valid script.
const sceneTries = 20

// Scene is a [[scene]] entry of a project file: the keys of a script, and name, vars, first and alone. It is a plain
// table because a variable may stand for a value of any type.
type Scene map[string]any

var variable = regexp.MustCompile(`\{\{([A-Za-z_][\w-]*)(?::(\w+))?\}\}`)

// scene is a compiled Scene.
type scene struct {
	vars          []field // They are drawn in this order.
	body          wire.Object
	tools         []string // Its arguments_of specs name these.
	alone, first  bool
	usesWorkspace bool // Its variables may refer to the generated workspace.
}

var (
	argumentsOfUse = regexp.MustCompile(`"arguments_of":("(?:[^"\\]|\\.)*")`)
	workspaceUse   = regexp.MustCompile(`"(workspace-\w+|file-text|file-regex|command|server-url|arguments_of)"`)
)

func (entry Scene) compile(tools []string) (*scene, error) {
	v, err := wire.From(map[string]any(entry))
	if err != nil {
		return nil, err
	}
	all, _ := v.(wire.Object)
	for _, key := range []string{"alone", "first"} {
		if v, ok := all.Lookup(key); ok && !boolSpec.allows(v) {
			return nil, fmt.Errorf("%s: want true or false", key)
		}
	}
	vars, ok := all.Get("vars").(wire.Object)
	switch {
	case !ok && all.Get("vars") != nil:
		return nil, errors.New(`vars: want a table of specs, such as { key = "word" }`)
	case all.Get("expect") != nil:
		return nil, errors.New("expect: a scene has none, since it is mixed with other turns; write a script for that")
	}
	specs := wire.Encode(vars)
	sc := &scene{
		body:          all.Without("name").Without("vars").Without("alone").Without("first").With("loose", true),
		alone:         all.Get("alone") == true,
		first:         all.Get("first") == true,
		usesWorkspace: workspaceUse.Match(specs),
	}
	for _, use := range argumentsOfUse.FindAllSubmatch(specs, -1) {
		name, _ := wire.Parse(use[1])
		sc.tools = append(sc.tools, asText(name))
	}
	for _, late := range []bool{false, true} {
		for _, m := range vars {
			if usesFile(specText(m.Value)) != late {
				continue
			}
			drawn, err := compiler{conversation: true, tools: tools}.compile("vars."+m.Key, m.Value)
			if err != nil {
				return nil, err
			}
			sc.vars = append(sc.vars, field{spec: drawn, key: m.Key})
		}
	}
	if err := sc.checkVariables(); err != nil {
		return nil, err
	}
	// One trial draw shows the mistakes in the script's own keys.
	return sc, drawCase("scene", 0, 0, &literals{}, func(s *source) error {
		s.state = newScriptState(s)
		_, err := sc.draw(s)
		return err
	})
}

func (sc *scene) checkVariables() error {
	var known []string
	for _, f := range sc.vars {
		known = append(known, f.key)
	}
	var first error
	mapStrings(sc.body, func(text string) wire.Value {
		for _, use := range variable.FindAllStringSubmatch(text, -1) {
			ways := []string{"json", "inner", "value"}
			switch {
			case !slices.Contains(known, use[1]):
				first = cmp.Or(first, fmt.Errorf("%s is not in vars; %s", use[0], cases.Suggest(use[1], known)))
			case use[2] != "" && !slices.Contains(ways, use[2]):
				first = cmp.Or(first, fmt.Errorf("%s: unknown form; %s", use[0], cases.Suggest(use[2], ways)))
			case use[2] == "value" && use[0] != text:
				first = cmp.Or(first,
					fmt.Errorf("%s must be the whole string; inside text write {{%s}}", use[0], use[1]))
			}
		}
		return text
	})
	return first
}

// draw returns the scene as a script. Values that make it invalid, such as a NUL for env, are drawn again.
func (sc *scene) draw(s *source) (script *cases.Script, err error) {
	for range sceneTries {
		values := map[string]wire.Value{}
		for _, f := range sc.vars {
			s.bytesLeft = valueBytes
			values[f.key] = f.draw(s)
		}
		filled := mapStrings(sc.body, func(text string) wire.Value { return substitute(text, values) })
		script, err = cases.ScriptFrom(filled)
		if err == nil {
			break
		}
	}
	return script, err
}

// substitute fills in the variables of one string. It makes one pass, so a value that looks like a variable
// stays as it is.
func substitute(text string, values map[string]wire.Value) wire.Value {
	if use := variable.FindStringSubmatch(text); use != nil && use[2] == "value" {
		return values[use[1]]
	}
	return variable.ReplaceAllStringFunc(text, func(found string) string {
		use := variable.FindStringSubmatch(found)
		v := values[use[1]]
		switch use[2] {
		case "json":
			return usualSpelling.text(v)
		case "inner":
			quoted := usualSpelling.text(asText(v))
			return quoted[1 : len(quoted)-1]
		default:
			return asText(v)
		}
	})
}

// mapStrings returns a copy of v in which every string and key has passed through edit.
func mapStrings(v wire.Value, edit func(string) wire.Value) wire.Value {
	switch v := v.(type) {
	case string:
		return edit(v)
	case wire.Array:
		out := make(wire.Array, len(v))
		for i, item := range v {
			out[i] = mapStrings(item, edit)
		}
		return out
	case wire.Object:
		out := make(wire.Object, len(v))
		for i, m := range v {
			out[i] = wire.Member{Key: asText(edit(m.Key)), Value: mapStrings(m.Value, edit)}
		}
		return out
	}
	return v
}

// mustBeFirst reports whether an earlier turn would upset a scene. Its holds count requests from the start of the
// conversation, and its answers are taken in order.
func (sc *scene) mustBeFirst(script *cases.Script) bool {
	return sc.first || len(script.Answers) > 0 || script.Approve != nil ||
		slices.ContainsFunc(script.Replies, func(r cases.Reply) bool { return r.Hold != nil || len(r.Forbid) > 0 })
}
