package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/project"
)

// Add appends an entry for each chosen name to a project file that exists, and leaves the worker as it is.
// Afterwards the plan's Functions are those that were added: a name that is listed already is left out.
func Add(ctx context.Context, p *Plan, chosen []string) error {
	if len(chosen) == 0 {
		return errors.New("--add needs the names to list, after the file")
	}
	existing, err := project.Load(p.File)
	if err != nil {
		return err
	}
	ref := existing.Reference
	p.Allow = append(p.Allow, ref.Allow...)
	if p.Python == "" && strings.Contains(ref.Python, "/") {
		p.Python = existing.Resolve(ref.Python)
	}
	p.Python = cmp.Or(p.Python, ref.Python)
	if err := p.resolve(); err != nil {
		return err
	}
	if p.Module != ref.Module {
		return fmt.Errorf("%s is not the module of %s; name that one", p.Module, p.File)
	}
	if err := p.survey(ctx, chosen); err != nil {
		return err
	}
	p.Functions = slices.DeleteFunc(p.Functions, func(f Function) bool {
		return !f.Chosen || existing.Function(f.Name) != nil || existing.Object(f.Name) != nil
	})
	old, err := os.ReadFile(p.File)
	if err != nil {
		return err
	}
	text := slices.Clone(old)
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	for _, f := range p.Functions {
		start := "\n"
		if len(ungenerated(f.Description)) > 0 { // It could only fail until the user has completed it.
			start += "# "
		}
		text = fmt.Appendf(text, "%s%s\n", start, strings.Join(entry(f), start))
	}
	if err := cases.WriteFile(p.File, text); err != nil {
		return err
	}
	if _, err := project.Load(p.File); err != nil { // TOML cannot add a table to a list that is written inline.
		return errors.Join(fmt.Errorf("nothing was added, as the file would not be valid: %w", err), cases.WriteFile(p.File, old))
	}
	return nil
}
