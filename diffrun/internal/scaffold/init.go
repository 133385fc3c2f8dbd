package scaffold

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

// surveyLimit is the time for importing a package's submodules, and for reading all their functions.
const surveyLimit = 3 * time.Minute

// Init fills in the plan's Functions from its module, and writes the project. On an error nothing is written.
func Init(ctx context.Context, p *Plan, chosen []string) error {
	if err := p.resolve(); err != nil {
		return err
	}
	if err := p.check(); err != nil {
		return err
	}
	if err := p.survey(ctx, chosen); err != nil {
		return err
	}
	return p.write()
}

// resolve makes the plan's paths absolute, and checks what the command line gave.
func (p *Plan) resolve() (err error) {
	paths := []*string{&p.File, &p.Worker, &p.Module}
	if strings.Contains(p.Python, "/") {
		paths = append(paths, &p.Python)
	}
	for _, path := range paths {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if _, err := os.Stat(p.Module); err != nil {
		return fmt.Errorf("%s: %w; name a Python file or a package folder", p.Module, errors.Unwrap(err))
	}
	return project.CheckAllow("--allow", p.Allow)
}

// survey asks the built-in worker about the module, through a passing project in which it is both sides.
func (p *Plan) survey(ctx context.Context, chosen []string) (err error) {
	dir, err := os.MkdirTemp("", "diffrun-init-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, project.DefaultFile)
	text := fmt.Sprintf("reference = { module = %s, allow = %s }\nport = { module = %[1]s }\n", quoted(p.Module), wire.Encode(side.Words(p.Allow)))
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return err
	}
	launcher, err := side.Open(side.Options{Choice: project.Choice{File: file}, Python: p.Python})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, launcher.Close()) }()
	if err := launcher.Prepare(ctx); err != nil {
		return err
	}
	reply, err := askSurvey(ctx, launcher.Pair(0).Side(compare.Ref), chosen)
	if err != nil {
		return err
	}
	skipped, _ := reply.Get("skipped").(wire.Object)
	for _, module := range skipped {
		p.Skipped = append(p.Skipped, fmt.Sprintf("%s: %s", module.Key, module.Value))
	}
	items, _ := reply.Get("names").(wire.Array)
	var described []side.Description
	for _, item := range items {
		entry, _ := item.(wire.Object)
		described = append(described, side.ParseDescription(entry))
	}
	return p.choose(described, chosen)
}

func askSurvey(ctx context.Context, module side.Side, chosen []string) (wire.Object, error) {
	answers := module.Call(ctx, "$survey", [][]byte{wire.Encode(cases.Case{Args: wire.Array{side.Words(chosen)}}.Input())})
	defer answers.Close()
	a, err := answers.Next(side.Attempt{Limit: surveyLimit})
	switch {
	case err != nil:
		return nil, err
	case a.Fault != nil:
		return nil, fmt.Errorf("asked for the module's names, the worker %w", a.Fault)
	case !a.Returned():
		return nil, fmt.Errorf("asked for the module's names, the worker answered %s", wire.Indent(a.Shown(), 0))
	}
	reply, _ := a.Value.Get("ok").(wire.Object)
	return reply, nil
}

// choose fills in the plan's Functions. A chosen name may leave out its submodule if only one submodule has it.
func (p *Plan) choose(described []side.Description, chosen []string) error {
	var names []string
	for _, d := range described {
		if d.Bound {
			names = append(names, d.Name)
			p.Functions = append(p.Functions, Function{d, slices.Contains(chosen, d.Name)})
		}
	}
	for _, d := range described {
		if d.Bound || !slices.Contains(chosen, d.Name) {
			continue
		}
		longer := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "."+d.Name) })
		switch len(longer) {
		case 0:
			return fmt.Errorf("%s: %s; %.200s", p.Module, d.Why, cases.Suggest(d.Name, names))
		case 1:
			p.Functions[slices.Index(names, longer[0])].Chosen = true
		default:
			return fmt.Errorf("%s: %s is ambiguous; name one of %.200s", p.Module, d.Name, strings.Join(longer, ", "))
		}
	}
	return nil
}
