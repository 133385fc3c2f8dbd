// Package data holds the tool tables and prompt texts that oracle/export_data.py takes from the reference.
package data

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/port/py"
)

const format = "1"

//go:embed all:files
var embedded embed.FS

// values holds each exported name, and promptNames lists the prompt texts of the folder that was loaded last.
// Nothing changes them once the program is under way.
var values, promptNames = readEmbedded()

func readEmbedded() (map[string]any, []string) {
	files, err := fs.Sub(embedded, "files")
	if err != nil {
		panic("data: " + err.Error())
	}
	tables, err := readFolder(files)
	if err != nil {
		panic("data: " + err.Error())
	}
	return tables, promptsOf(tables)
}

// Load takes the names that an exported folder has in place of the embedded ones. Call it at start.
func Load(dir string) error {
	tables, err := readFolder(os.DirFS(dir))
	if err != nil {
		return fmt.Errorf("data folder %s: %w", dir, err)
	}
	maps.Copy(values, tables)
	promptNames = promptsOf(tables)
	return nil
}

func promptsOf(tables map[string]any) []string {
	names := slices.Sorted(maps.Keys(tables))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, "_PROMPT") })
}

func readFolder(files fs.FS) (map[string]any, error) {
	version, err := read(files, "format.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it has no format.json; export_data.py makes such a folder")
	} else if err != nil {
		return nil, err
	}
	if got := py.Dumps(version); got != format {
		return nil, fmt.Errorf("its format is %s, and this build reads only %s", got, format)
	}
	names, err := fs.Glob(files, "*.json")
	if err != nil {
		return nil, err
	}
	tables := map[string]any{}
	for _, file := range names {
		value, err := read(files, file)
		if err != nil {
			return nil, err
		}
		tables[strings.TrimSuffix(file, ".json")] = value
	}
	return tables, nil
}

func read(files fs.FS, name string) (any, error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	value, err := py.Loads(strings.TrimPrefix(py.DecodeReplace(content), "\ufeff"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

// Value gives a table as it was exported, in whatever shape. The caller must not change it.
func Value(name string) any { return values[name] }

// Strings gives the strings in a table that is a list, such as CORE_TOOLS.
func Strings(name string) []string {
	items, _ := values[name].([]any)
	var texts []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Prompt gives a prompt text, such as SYSTEM_PROMPT.
func Prompt(name string) string { return strings.Join(Strings(name), "\n") }

// PromptNames gives the names of the reference's prompt texts, sorted. Prompt also knows the embedded ones that it lacks.
func PromptNames() []string { return slices.Clone(promptNames) }

// ToolSchemas gives TOOL_SCHEMAS. The caller must not change it.
func ToolSchemas() []any {
	schemas, _ := values["TOOL_SCHEMAS"].([]any)
	return schemas
}
