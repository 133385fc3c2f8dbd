// Package data holds the tool tables and prompt texts that oracle/export_data.py takes from the reference.
package data

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"taidiff/port/py"
)

const format = "1"

//go:embed all:files
var embedded embed.FS

// values holds each exported name. Nothing changes it once the program is under way.
var values = map[string]any{}

// promptNames lists the prompt texts of the folder that was loaded last.
var promptNames []string

func init() {
	files, err := fs.Sub(embedded, "files")
	if err == nil {
		err = load(files)
	}
	if err != nil {
		panic("data: " + err.Error())
	}
}

// Load takes the names that an exported folder has in place of the embedded ones. Call it at start.
func Load(dir string) error {
	if err := load(os.DirFS(dir)); err != nil {
		return fmt.Errorf("data folder %s: %w", dir, err)
	}
	return nil
}

func load(files fs.FS) error {
	version, err := read(files, "format.json")
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no format.json; export_data.py makes such a folder")
	} else if err != nil {
		return err
	}
	if got := py.Dumps(version); got != format {
		return fmt.Errorf("its format is %s, and this build reads only %s", got, format)
	}
	names, err := fs.Glob(files, "*.json")
	if err != nil {
		return err
	}
	promptNames = nil
	for _, file := range names {
		value, err := read(files, file)
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(file, ".json")
		if values[name] = value; strings.HasSuffix(name, "_PROMPT") {
			promptNames = append(promptNames, name)
		}
	}
	return nil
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
func PromptNames() []string { return slices.Sorted(slices.Values(promptNames)) }

// ToolSchemas gives TOOL_SCHEMAS. The caller must not change it.
func ToolSchemas() []any {
	schemas, _ := values["TOOL_SCHEMAS"].([]any)
	return schemas
}
