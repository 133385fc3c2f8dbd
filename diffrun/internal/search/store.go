package search

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// storeFormat is the newest version of a corpus file that this build reads.
const storeFormat = 1

// Store is a folder with one file for each suite: {"format": 1, "inputs": [{"args": [...], "kwargs": {...}}, ...]}.
type Store string

// Path returns the file of a suite.
func (s Store) Path(suite string) string {
	return filepath.Join(string(s), url.QueryEscape(suite)+".json")
}

// Load returns a suite's inputs, or none if it has no file yet.
func (s Store) Load(suite string) ([]wire.Object, error) {
	path := s.Path(suite)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := cases.ReadText(path)
	if err != nil {
		return nil, err
	}
	v, err := wire.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend the file or delete it", path, err)
	}
	file, _ := v.(wire.Object)
	version, _ := file.Get("format").(wire.Int)
	format, err := strconv.Atoi(string(version))
	if err == nil && format > storeFormat {
		return nil, fmt.Errorf("%s has format %d, and this diffrun reads up to %d; upgrade diffrun", path, format, storeFormat)
	}
	items, ok := file.Get("inputs").(wire.Array)
	inputs := make([]wire.Object, len(items))
	for i := 0; ok && i < len(items); i++ {
		inputs[i], ok = items[i].(wire.Object)
	}
	if err != nil || !ok {
		return nil, fmt.Errorf(`%s is no corpus: want "format", and "inputs" with a list of objects; move it or delete it`, path)
	}
	return inputs, nil
}

// Save replaces a suite's inputs.
func (s Store) Save(suite string, inputs []wire.Object) error {
	items := make(wire.Array, len(inputs))
	for i, input := range inputs {
		items[i] = input
	}
	file := wire.Object{{Key: "format", Value: wire.IntOf(storeFormat)}, {Key: "inputs", Value: items}}
	return cases.WriteFile(s.Path(suite), append(wire.Indent(file, 2), '\n'))
}
