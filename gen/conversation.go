package gen

import (
	"cmp"
	"fmt"
	"slices"

	"taidiff/cases/wire"
)

// Conversation describes the conversations to generate for one agent.
type Conversation struct {
	Tools  []Tool
	Scenes []Scene
	// Schemas are the agent's tools as it sends them, for Chat Completions, Anthropic Messages or Responses.
	Schemas wire.Array
	// Fragments are pieces to mix into text.
	Fragments []string
	// Literals holds those of the reference's code, by tool. Limits are the lengths at which that code cuts a text.
	Literals map[string]ToolLiterals
	Limits   []int
	// Variables and ConfigFiles are the project file's keys of these names, as decoded: each a list or a table.
	Variables, ConfigFiles any
	// Lenient leaves out a tool whose entry does not fit its schema. It is for entries written for another agent.
	Lenient bool
}

// Check reports the first mistake in the entries. It needs no Schemas.
func (c Conversation) Check() error {
	_, inScenes := c.scenes()
	_, inSettings := c.settings()
	return cmp.Or(inScenes, inSettings)
}

// scenes checks the entries, and returns the compiled scenes.
func (c Conversation) scenes() ([]*scene, error) {
	var names []string
	for i, t := range c.Tools {
		switch {
		case t.Name == "":
			return nil, fmt.Errorf("[[tool]] number %d has no name; add one", i+1)
		case slices.Contains(names, t.Name):
			return nil, fmt.Errorf("tool %q is listed twice; remove one", t.Name)
		}
		if _, err := t.specs(); err != nil {
			return nil, err
		}
		names = append(names, t.Name)
	}
	scenes := make([]*scene, len(c.Scenes))
	for i, entry := range c.Scenes {
		name, _ := entry["name"].(string)
		if name == "" {
			return nil, fmt.Errorf("[[scene]] number %d has no name; add one", i+1)
		}
		var err error
		if scenes[i], err = entry.compile(names); err != nil {
			return nil, fmt.Errorf("scene %q: %w", name, err)
		}
	}
	return scenes, nil
}

// Compile joins the entries with the schemas. Absent tools are left out, with the scenes that draw their arguments,
// and so are Misfits if c is Lenient.
func (c Conversation) Compile() (*Scripts, error) {
	scenes, err := c.scenes()
	if err != nil {
		return nil, err
	}
	settings, err := c.settings()
	if err != nil {
		return nil, err
	}
	tools, misfits := c.join()
	if len(misfits) > 0 && !c.Lenient {
		return nil, misfits[0]
	}
	lacking := func(name string) bool {
		return !slices.ContainsFunc(tools, func(t *tool) bool { return t.name == name })
	}
	scenes = slices.DeleteFunc(scenes, func(sc *scene) bool { return slices.ContainsFunc(sc.tools, lacking) })
	return &Scripts{tools: tools, scenes: scenes, settings: settings, literals: newLiterals(c.Fragments, nil)}, nil
}

// join compiles each entry that has a schema.
func (c Conversation) join() (tools []*tool, misfits []error) {
	schemas := toolSchemas(c.Schemas)
	for _, entry := range c.Tools {
		schema := findSchema(schemas, entry.Name)
		if schema == nil {
			continue
		}
		if t, err := entry.compile(*schema); err != nil {
			misfits = append(misfits, err)
		} else {
			t.learn(c.Literals[t.name], c.Fragments, c.Limits)
			tools = append(tools, t)
		}
	}
	return tools, misfits
}

// Misfits says, for each listed tool whose entry does not fit the agent's schema, why not.
func (c Conversation) Misfits() []error {
	_, misfits := c.join()
	return misfits
}

// Free reports whether an argument is free text, which the shrinker may edit.
func (c Conversation) Free(tool, argument string) bool {
	return slices.ContainsFunc(c.Tools, func(t Tool) bool { return t.Name == tool && slices.Contains(t.Free, argument) })
}

// Absent returns the listed tools that the agent's schemas lack.
func (c Conversation) Absent() []string {
	var names []string
	schemas := toolSchemas(c.Schemas)
	for _, t := range c.Tools {
		if findSchema(schemas, t.Name) == nil {
			names = append(names, t.Name)
		}
	}
	return names
}

// Names returns the tools that the agent's schemas describe.
func (c Conversation) Names() []string {
	var names []string
	for _, schema := range toolSchemas(c.Schemas) {
		names = append(names, schema.name)
	}
	return names
}
