package report

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"

	"taidiff/cases"
	"taidiff/diffrun/internal/printable"
)

const (
	jsonFile = "report.json"
	// casesFolder holds a copy of each finding's case, so that the output folder is all that CI has to keep.
	casesFolder = "findings"
)

// renderers make the files of the output folder.
var renderers = map[string]func(*Report) ([]byte, error){
	jsonFile:      func(r *Report) ([]byte, error) { return json.MarshalIndent(r, "", "  ") },
	"junit.xml":   (*Report).junit,
	"summary.md":  (*Report).markdown,
	"report.html": (*Report).page,
}

//go:embed page.html
var pageSource string

func (r *Report) page() ([]byte, error) {
	functions := template.FuncMap{"escape": printable.Lines, "clip": clip, "plural": plural}
	page, err := template.New("").Funcs(functions).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, r)
	return out.Bytes(), err
}

// Clear removes an earlier run's reports from a folder.
func Clear(dir string) error {
	for name := range renderers {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// copyPath is where an output folder keeps its copy of the case.
func (f Finding) copyPath(dir string) string {
	return filepath.Join(dir, casesFolder, filepath.Base(filepath.Dir(f.Case)), filepath.Base(f.Case))
}

// Write writes the report in every form into a folder.
func (r *Report) Write(dir string) error {
	var failure error
	for _, f := range r.Findings {
		if data, err := os.ReadFile(f.Case); err == nil { // A finding of an interrupted run has no case.
			failure = errors.Join(failure, cases.WriteFile(f.copyPath(dir), data))
		}
	}
	for name, render := range renderers {
		data, err := render(r)
		if err == nil {
			err = cases.WriteFile(filepath.Join(dir, name), append(data, '\n'))
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

// Read reads the report in an output folder.
func Read(dir string) (*Report, error) {
	path := filepath.Join(dir, jsonFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name the --out folder of a run", err)
	}
	var r Report
	err = json.Unmarshal(data, &r)
	switch {
	case r.Format > Format:
		return nil, fmt.Errorf("%s: format %d is newer than this diffrun's %d; upgrade diffrun", path, r.Format, Format)
	case err == nil && (r.Format < 1 || r.Shard.Index < 0 || r.Shard.Index >= r.Shard.Count):
		err = errors.New("it is not diffrun's")
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; run that shard again", path, err)
	}
	return &r, nil
}
