package side

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/worker"
)

// pythonSide is a module that the built-in Python worker serves. That worker can also look into the module's code.
type pythonSide struct {
	*workerSide
	retired *[]FileCoverage // what processes had reached when they were restarted
}

func newPythonSide(pair *Pair, role compare.Role, instance int) Side {
	l := pair.launcher
	config := l.Project.Side(role)
	argv := func(work Work) []string {
		writable := pair.workerFolder(role, instance, work)
		if work == Conversations {
			writable = pair.dir
		}
		settings, _ := json.Marshal(map[string]any{ // Strings and bools always marshal.
			"module":        config.Module,
			"adapter":       config.Adapter,
			"allow":         append([]string{}, config.Allow...),
			"port":          role != compare.Ref,
			"scratch":       writable,
			"cache":         filepath.Join(l.scratch, "cache"),
			"conversations": work == Conversations,
			"cover":         l.options.Cover && role == compare.Ref && instance == 0 && work != tracing,
			"search":        work == tracing,
		})
		return []string{*l.pythons.Of(role), "-s", "-B", project.WorkerScript(l.scratch), string(settings)}
	}
	s := pythonSide{workerSide: newWorkerSide(pair, role, instance, argv), retired: new([]FileCoverage)}
	if l.options.Cover && role == compare.Ref && instance == 0 {
		s.beforeRestart = func(ctx context.Context) error {
			var err error
			*s.retired, err = s.Coverage(ctx)
			return err
		}
	}
	return s
}

func (s pythonSide) Identify(ctx context.Context, work Work) (Identity, error) {
	name := cmp.Or(s.pair.launcher.Project.ShownPath(s.config.Module), "Python's own library")
	return s.hello(ctx, work, Identity{Name: name})
}

func (s pythonSide) Outline(ctx context.Context, bindings []string) ([]Definition, error) {
	if s.config.Module == "" {
		return nil, nil
	}
	reply, err := s.ask(ctx, Calls, worker.NewCall("$outline", Words(bindings)))
	if err != nil {
		return nil, err
	}
	var outline []Definition
	err = json.Unmarshal(wire.Encode(reply), &outline)
	return outline, err
}

// Words returns some texts as an array of the protocol.
func Words(names []string) wire.Array {
	words := wire.Array{}
	for _, name := range names {
		words = append(words, name)
	}
	return words
}

func (s pythonSide) Describe(ctx context.Context, names []string) (map[string]Description, error) {
	if len(names) == 0 {
		return nil, nil
	}
	reply, err := s.ask(ctx, Calls, worker.NewCall("$describe", Words(names)))
	items, _ := reply.(wire.Array)
	described := map[string]Description{}
	for _, item := range items {
		o, _ := item.(wire.Object)
		described[text(o, "name")] = ParseDescription(o)
	}
	return described, err
}

func (s pythonSide) Coverage(ctx context.Context) ([]FileCoverage, error) {
	all := slices.Clone(*s.retired)
	for work := range s.workers {
		reply, err := s.ask(ctx, work, worker.NewCall("$coverage"))
		if err != nil {
			return nil, err
		}
		var got struct{ Files map[string]FileCoverage }
		if json.Unmarshal(wire.Encode(reply), &got) != nil || got.Files == nil {
			return nil, fmt.Errorf("the %s's worker gave no coverage: %s", s.role.Noun(), wire.Encode(reply))
		}
		for path, file := range got.Files {
			file.Path = path
			all = append(all, file)
		}
	}
	return all, nil
}

// ask makes one of the runner's own calls, and returns its result. Any failure is an error.
func (s pythonSide) ask(ctx context.Context, work Work, call worker.Call) (wire.Value, error) {
	w, err := s.worker(work)
	if err != nil {
		return nil, err
	}
	w.Limit = max(w.Limit, sourceLimit)
	reply, err := w.Call(ctx, call)
	if reply.Fault != nil {
		return nil, fmt.Errorf("asked for %s, the %s's worker %w", call.Fn, s.role.Noun(), reply.Fault)
	}
	if kind, message := reply.Error(); kind != "" {
		return nil, fmt.Errorf("asked for %s, the %s's worker raised %s: %s", call.Fn, s.role.Noun(), kind, message)
	}
	return reply.Body.Get("ok"), err
}
