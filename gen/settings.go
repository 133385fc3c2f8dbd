package gen

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"taidiff/cases"
)

// settingsEvery says that one conversation in so many has settings.
const settingsEvery = 2

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// dotenvLines are the ways in which people write a variable in a .env file.
	dotenvLines = []string{
		"%s={{%[1]s}}\n", "%s=\"{{%[1]s}}\"\n", "# a note\n\n%s={{%[1]s}}\r\n", "export %s='{{%[1]s}}'\n",
	}
)

// A setting is one place where an agent looks for its configuration: a variable or a file. Each of its spellings is a
// scene that sets only that. It draws values of its own, so that two settings disagree.
type setting []*scene

// namedTable reads a table, or a list of names that each stand for a default.
func namedTable(key string, raw, byDefault any) (map[string]any, error) {
	if table, ok := raw.(map[string]any); ok || raw == nil {
		return table, nil
	}
	table := map[string]any{}
	list, ok := raw.([]any)
	for _, item := range list {
		name, isText := item.(string)
		ok = ok && isText
		table[name] = byDefault
	}
	if !ok {
		return nil, fmt.Errorf("[conversation] %s: want a list of names, or a table", key)
	}
	return table, nil
}

// settings compiles the variables and then the configuration files.
func (c Conversation) settings() ([]setting, error) {
	variables, err := namedTable("variables", c.Variables, "word")
	if err != nil {
		return nil, err
	}
	files, err := namedTable("config_files", c.ConfigFiles, nil)
	if err != nil {
		return nil, err
	}
	var all []setting
	add := func(key, field, name string, vars map[string]any, templates ...any) error {
		var spellings setting
		for _, template := range templates {
			sc, err := Scene{"turns": "-", "vars": vars, field: map[string]any{name: template}}.compile(nil)
			if err != nil {
				return fmt.Errorf("[conversation] %s: %q: %w", key, name, err)
			}
			spellings = append(spellings, sc)
		}
		all = append(all, spellings)
		return nil
	}
	names := slices.Sorted(maps.Keys(variables))
	for _, name := range names {
		if !variableName.MatchString(name) {
			return nil, fmt.Errorf("[conversation] variables: %q is no name; use letters, digits and _", name)
		}
		if err := add("variables", "env", name, map[string]any{name: variables[name]}, "{{"+name+"}}"); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		templates := []any{files[name]}
		if files[name] == nil {
			if !dotenvName.MatchString(name) || len(names) == 0 {
				return nil, fmt.Errorf("[conversation] config_files: only a .env file of the listed variables can "+
					"go without its text; write a table, such as { %q = 'model = {{MODEL:json}}' }", name)
			}
			templates = dotenvTemplates(names)
		}
		if err := add("config_files", "files", name, maps.Collect(maps.All(variables)), templates...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

var dotenvName = regexp.MustCompile(`\.env($|\.\w+$)`)

func dotenvTemplates(names []string) (templates []any) {
	for _, line := range dotenvLines {
		text := ""
		for _, name := range names {
			text += fmt.Sprintf(line, name)
		}
		templates = append(templates, text)
	}
	return templates
}

// addSettings gives some conversations settings: the first all of them, the next each alone, and later ones any two,
// or any number. The first use the plainest spelling.
func addSettings(s *source, script *cases.Script, all []setting) {
	if len(all) == 0 || s.index%settingsEvery != 0 {
		return
	}
	number := s.index / settingsEvery
	chosen := slices.Clone(all)
	switch {
	case number > len(all):
		shuffle(s, chosen)
		chosen = chosen[:min(len(all), pick(s, []int{2, 2, s.between(1, len(all))}))]
	case number > 0:
		chosen = chosen[number-1 : number]
	}
	script.Env = map[string]string{}
	script.Files = map[string]string{}
	for _, spellings := range chosen {
		sc := spellings[0]
		if number > len(all) {
			sc = pick(s, spellings)
		}
		if drawn, err := sc.draw(s); err == nil {
			maps.Copy(script.Env, drawn.Env)
			maps.Copy(script.Files, drawn.Files)
		}
	}
}
