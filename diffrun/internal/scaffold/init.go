package scaffold

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
)

// Init fills in the plan's Functions from its module, and writes the project. On an error nothing is written.
func Init(ctx context.Context, p *Plan, chosen []string) (err error) {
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
	if err := project.CheckAllow("--allow", p.Allow); err != nil {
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

// survey asks the built-in worker about the module, through a passing project in which it is both sides.
func (p *Plan) survey(ctx context.Context, chosen []string) (err error) {
	dir, err := os.MkdirTemp("", "diffrun-init-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, project.DefaultFile)
	text := fmt.Sprintf("reference = { module = %s, allow = %s }\nport = { module = %[1]s }\n", quoted(p.Module), wire.Encode(words(p.Allow)))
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
	module := launcher.Pair(0).Side(compare.Ref)
	own, err := module.Names(ctx)
	if err != nil {
		return err
	}
	names := slices.Clone(own)
	for _, name := range chosen { // Such as an imported function.
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	described, err := module.Describe(ctx, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		f := Function{described[name], slices.Contains(chosen, name)}
		if f.Bound {
			p.Functions = append(p.Functions, f)
		} else if f.Chosen {
			return fmt.Errorf("%s: %s; %.200s", p.Module, f.Why, cases.Suggest(name, own))
		}
	}
	return nil
}
