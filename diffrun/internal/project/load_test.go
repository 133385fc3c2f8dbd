package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

// FuzzLoad feeds any bytes to the reader of project files. An error names the file, and what loads can generate.
func FuzzLoad(f *testing.F) {
	f.Add("[port]\nworker = ['w']\n[[function]]\nname = 'f'\nargs = ['text', { list = 'int', max = 3 }, { piece_of = 0 }]\nexamples = [[1]]\n")
	f.Add("port.module = 'p.py'\nfunction = [{ name = 'f', kwargs = { a = { schema = { type = 'integer', minimum = 1 } } } }]\n")
	f.Add("port.command = ['c']\n[[mask]]\nchannel = 'rows'\nwhere = '*'\nreason = 'r'\n[[tool]]\nname = 't'\nargs = { p = { pattern = 'a+' } }\n")
	for _, spec := range []string{
		"{ gen = 'float', min = -1, max = 2.5 }, { gen = 'text', min = 2, max = 3 }, { index_of = 1, max = 9 }, { glob_of = 1, optional = true }",
		"{ one_of = ['null', { const = 1 }, { json = '[]' }], weights = [1, 0, 2] }, { choice = ['a', 1] }, { tuple = ['word', 'bytes'] }",
		"{ object = [['a', 'bool'], ['b?', 'slice']] }, { dict = 'int', keys = 'char', min = 1, max = 2 }, { list = 'line', tag = 'set' }",
		"{ concat = ['int', { pattern = '[a-f]{2}|x*' }] }, { join = 'word', sep = ',', min = 1 }, { json_of = 'value' }, { bytes_of = 'html' }",
		`{ schema = '{"type": "array", "items": {"anyOf": [{"enum": [1]}, {"type": "string", "maxLength": 2}, {"$ref": "#"}]}, "uniqueItems": true}' }`,
		"{ schema = { type = 'object', required = ['a'], properties = { a = { type = 'number', exclusiveMinimum = 0, maximum = 1 } } } }",
	} {
		f.Add("port.module = 'p.py'\nfunction = [{ name = 'f', fragments = ['<'], args = [" + spec + "] }]\n")
	}
	f.Add("port.module = 'p.py'\ntimeout = 1\nconversation = { off = ['rows'], ignore = ['a/**'] }\n" +
		"tool = [{ name = 't', free = ['p'], args = { p = { pool = 'k', of = 'workspace-path' } } }]\n" +
		"[[scene]]\nname = 's'\nvars = { k = 'word', a = { arguments_of = 't' } }\nturns = ['{{k}}', { n = '{{k:value}}' }]\n" +
		"replies = [{ calls = [{ name = 't', arguments = '{{a}}' }] }, { text = '{{k:json}}' }]\n")
	schemas, _ := wire.Parse([]byte(`[{"name": "t", "parameters": {"type": "object", "properties": {"p": {"type": "string"}}}}]`))
	path := filepath.Join(f.TempDir(), DefaultFile)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") || strings.Contains(text, "example_files") || strings.Contains(text, `\`) {
			t.Skip("it could name any file of this machine")
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := Load(path)
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, function := range p.Functions {
			calls, err := function.Generator().Compile()
			if err != nil {
				t.Fatal(err)
			}
			for i := range 3 {
				if args, kwargs := calls.Case(1, i); !calls.Allows(args, kwargs) {
					t.Fatalf("%v %v is outside its own specs", args, kwargs)
				}
			}
		}
		generator := p.Generator()
		generator.Schemas, _ = schemas.(wire.Array)
		if scripts, err := generator.Compile(); err == nil && len(p.Tools)+len(p.Scenes) > 0 {
			for i := range 3 {
				if err := scripts.Case(1, i).Validate(); err != nil {
					t.Fatalf("conversation %d is no valid script: %v", i, err)
				}
			}
		}
	})
}
