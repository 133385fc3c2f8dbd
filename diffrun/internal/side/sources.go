package side

import (
	"context"
	"slices"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/worker"
)

// PythonVersion returns the value of {python_version}, or "" if no side needs Python.
func (l *Launcher) PythonVersion() string { return l.vars["python_version"] }

// ReferenceFiles returns the paths that the reference's answers come from, as far as that can be seen: the files that
// its workers have loaded so far, those that its source imports, and those on its command line.
func (l *Launcher) ReferenceFiles(ctx context.Context, work Work) ([]string, error) {
	ref := l.Pair(0).Side(compare.Ref)
	id, err := ref.Identify(ctx, work)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(id.Sources, id.Programs, []string{l.Project.Reference.Adapter})
	if source, ok := ref.(SourceReader); ok {
		found, err := source.ReadLiterals(ctx, nil)
		if err != nil {
			return nil, err
		}
		files = append(files, found.Files...)
	}
	for _, pair := range l.pairs {
		python, ok := pair.Side(compare.Ref).(pythonSide)
		if !ok || python.workers[Calls] == nil {
			continue
		}
		reply, err := python.ask(ctx, Calls, worker.NewCall("$hello", "1"))
		if err != nil {
			return nil, err
		}
		hello, _ := reply.(wire.Object)
		files = append(files, texts(array(hello, "files"))...)
	}
	return files, nil
}
