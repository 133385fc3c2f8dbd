package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzLoad feeds any bytes to the reader of project files. An error names the file, and what loads can generate.
func FuzzLoad(f *testing.F) {
	f.Add("[port]\nworker = ['w']\n[[function]]\nname = 'f'\nargs = ['text', { list = 'int', max = 3 }, { piece_of = 0 }]\nexamples = [[1]]\n")
	f.Add("port.module = 'p.py'\nfunction = [{ name = 'f', kwargs = { a = { schema = { type = 'integer', minimum = 1 } } } }]\n")
	f.Add("port.command = ['c']\n[[mask]]\nchannel = 'rows'\nwhere = '*'\nreason = 'r'\n[[tool]]\nname = 't'\nargs = { p = { pattern = 'a+' } }\n")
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
			if args, kwargs := calls.Case(1, 0); !calls.Allows(args, kwargs) {
				t.Fatalf("%v %v is outside its own specs", args, kwargs)
			}
		}
	})
}
