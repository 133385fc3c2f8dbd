package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how far the port is, for each function, class and constant of the reference",
		Long: "Status compares the listed functions and objects afresh, and saves nothing. " +
			"It exits with 0 whatever their states are.",
		Args: cobra.NoArgs,
	}
	s := newSettings(cmd)
	s.addGenerating(cmd)
	s.addJobs(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withProject(cmd, func(launcher *side.Launcher, g *gate.Gate) error {
			p := launcher.Project
			if p.Reference.Module == "" {
				return errors.New("status reads the reference's source, so it needs a module under [reference]")
			}
			var suites []suite.Suite
			if p.HasSuites() { // A first project file may have none yet.
				var err error
				if suites, err = s.selectSuites(p, g); err != nil {
					return err
				}
			}
			suites = slices.DeleteFunc(suites, func(s suite.Suite) bool { return s.Binding(compare.Ref) == "" })
			terminal := report.NewTerminal(cmd.ErrOrStderr())
			r, err := engine.Status(cmd.Context(), s.run, launcher, g, suites, terminal)
			terminal.Wipe()
			switch {
			case err != nil:
				return err
			case *asJSON:
				return r.WriteStatusJSON(cmd.OutOrStdout())
			case len(r.Names) == 0:
				return fmt.Errorf("%s defines no function, class or constant", p.ShownPath(p.Reference.Module))
			}
			return r.WriteStatus(cmd.OutOrStdout(), s.addCommand(p))
		})
	}
	return cmd
}

// addCommand returns the command that lists further names. It starts a new project if this one is for another
// module, or is not the user's to edit.
func (s *settings) addCommand(p *project.Project) []string {
	module := p.ShownPath(p.Reference.Module)
	argv := []string{"diffrun", "init", "--add"}
	if p.Bundled || s.sides.Reference != "" {
		folder := strings.TrimSuffix(filepath.Base(module), ".py") + "-port"
		argv = []string{"diffrun", "init", "--project", filepath.Join(folder, project.DefaultFile)}
	} else if file := p.ShownPath(p.Path); file != project.DefaultFile {
		argv = append(argv, "--project", file)
	}
	if s.sides.Python != "" {
		argv = append(argv, "--python", s.sides.Python)
	}
	for _, word := range s.sides.Allow {
		argv = append(argv, "--allow", word)
	}
	return append(argv, module)
}
