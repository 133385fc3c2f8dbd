// Package harvest runs a command of the user's, and keeps the calls that its Python processes make to listed functions.
//
// oracle/harvest_hook.py gets into each process through PYTHONPATH. The calls join the project's file of harvested
// calls (keep.go), from which every later run takes them as examples.
package harvest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

// Outcome says what a harvest kept.
type Outcome struct {
	Functions []*Function
	// Ended is how the command failed, or nil.
	Ended error
}

// Function counts the calls of one suite.
type Function struct {
	Name string
	// Unwatched says why no call could be seen, or is "".
	Unwatched string
	// New calls were added to the file, and Known ones were in it.
	New, Known int
	// Dropped counts the calls that were not kept, by the reason.
	Dropped map[string]int
}

// watched is a function as the hook gets it.
type watched struct {
	Suite      string  `json:"suite"`
	File       string  `json:"file"`
	Name       string  `json:"name"`
	Line       int     `json:"line"`
	Params     []param `json:"params"`
	Positional int     `json:"positional"`
}

type param struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// Run runs a command, with its environment as it is but for PYTHONPATH, and adds the calls of some functions to the
// project's file. It does so even if the command fails or is interrupted.
func Run(ctx context.Context, l *side.Launcher, entries []*project.Function, command *exec.Cmd) (*Outcome, error) {
	out := &Outcome{}
	functions, err := out.locate(ctx, l, entries)
	if err != nil {
		return nil, err
	}
	folder, err := writeHook(l, functions)
	if err != nil {
		return nil, err
	}
	path := strings.TrimSuffix(folder+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"), string(os.PathListSeparator))
	command.Env = append(os.Environ(), "PYTHONPATH="+path)
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	out.Ended = command.Wait()
	logs, err := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	if err == nil && len(logs) == 0 {
		err = errors.New("the command started no Python 3.11 or newer that reads PYTHONPATH; -I, -E, -S and tox keep it out")
	}
	if err != nil {
		return nil, err
	}
	return out, out.keep(l.Project.Harvested, logs)
}

// locate asks the reference where the code of each function stands.
func (o *Outcome) locate(ctx context.Context, l *side.Launcher, entries []*project.Function) ([]watched, error) {
	if err := l.Prepare(ctx); err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Reference)
	}
	described, err := l.Pair(0).Side(compare.Ref).Describe(ctx, names)
	if err != nil {
		return nil, err
	}
	var functions []watched
	for _, entry := range entries {
		d := described[entry.Reference]
		if d.Constant {
			continue
		}
		f := &Function{Name: entry.Name, Dropped: map[string]int{}}
		o.Functions = append(o.Functions, f)
		if d.Code.Name == "" {
			f.Unwatched = "it has no def of its own, as with an adapter, C code or a decorator without functools.wraps"
			continue
		}
		w := watched{Suite: f.Name, File: filepath.Base(d.Code.File), Name: d.Code.Name, Line: d.Code.Line}
		w.Positional, w.Params = len(entry.Args), []param{}
		for _, p := range d.Params {
			w.Params = append(w.Params, param{p.Name, p.Kind})
		}
		functions = append(functions, w)
	}
	if len(functions) == 0 {
		return nil, errors.New("no listed function has a def of its own in the reference's module; add a [[function]]")
	}
	return functions, nil
}

// writeHook returns the folder to put on PYTHONPATH. The hook leaves its calls there too.
func writeHook(l *side.Launcher, functions []watched) (string, error) {
	folder := filepath.Join(l.Scratch(), "harvest")
	request, _ := json.Marshal(map[string]any{"module": moduleName(l.Project.Reference.Module), "functions": functions})
	return folder, errors.Join(
		os.Mkdir(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "request.json"), request, 0o600),
		os.Link(filepath.Join(l.Scratch(), "oracle", "harvest_hook.py"), filepath.Join(folder, "sitecustomize.py")),
	)
}

// moduleName returns the name by which a file or a package's folder is imported.
func moduleName(path string) string {
	path = strings.TrimSuffix(strings.TrimSuffix(path, ".py"), "/__init__")
	parts := []string{filepath.Base(path)}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "__init__.py")); err != nil {
			break
		}
		parts = slices.Insert(parts, 0, filepath.Base(dir))
	}
	return strings.Join(parts, ".")
}
