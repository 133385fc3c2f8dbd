package side

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/process"
	"taidiff/diffrun/internal/project"
)

// ToolLiterals is what an agent's Python source shows of its tools.
type ToolLiterals struct {
	Tools map[string]struct {
		Strings []string
		Numbers []int64
	}
	// Limits are the lengths at which any of its code cuts something.
	Limits []int
	// Files are the source files that were found.
	Files []string
}

// A SourceReader is a side whose source may be Python. If it is not, ReadLiterals finds nothing.
type SourceReader interface {
	ReadLiterals(ctx context.Context, tools []string) (ToolLiterals, error)
}

// literalsRequest is the argument of oracle/tool_literals.py.
type literalsRequest struct {
	Files   []string `json:"files,omitempty"`
	Modules []string `json:"modules,omitempty"`
	Path    []string `json:"path,omitempty"`
	Tools   []string `json:"tools,omitempty"`
}

func (s pythonSide) ReadLiterals(ctx context.Context, tools []string) (ToolLiterals, error) {
	if s.config.Module == "" {
		return ToolLiterals{}, nil
	}
	python := *s.pair.launcher.pythons.Of(s.role)
	return s.pair.readLiterals(ctx, s.role, python, literalsRequest{Files: []string{s.config.Module}, Tools: tools})
}

// ReadLiterals reads a command that runs Python on a file or with -m.
func (s *commandSide) ReadLiterals(ctx context.Context, tools []string) (ToolLiterals, error) {
	argv := s.pair.launcher.argv(s.config.Command)
	python := slices.IndexFunc(argv, func(arg string) bool { return strings.HasPrefix(filepath.Base(arg), "python") })
	if python < 0 {
		return ToolLiterals{}, nil
	}
	request := literalsRequest{Tools: tools}
	for i, arg := range argv[python:] {
		if strings.HasSuffix(arg, ".py") && filepath.IsAbs(arg) {
			request.Files = []string{arg}
			break
		}
		if next := python + i + 1; arg == "-m" && next < len(argv) {
			request.Modules = []string{argv[next]}
			break
		}
	}
	return s.pair.readLiterals(ctx, s.role, argv[python], request)
}

func (p *Pair) readLiterals(
	ctx context.Context, role compare.Role, python string, request literalsRequest,
) (ToolLiterals, error) {
	l := p.launcher
	for _, env := range []map[string]string{l.Project.Side(role).Env, l.Project.Conversation.Env} {
		folders := filepath.SplitList(cases.Expand(env["PYTHONPATH"], l.vars))
		request.Path = append(request.Path, slices.DeleteFunc(folders, func(f string) bool { return !filepath.IsAbs(f) })...)
	}
	argument, _ := json.Marshal(request) // Strings always marshal.
	script := filepath.Join(filepath.Dir(project.WorkerScript(l.scratch)), "tool_literals.py")
	out := filepath.Join(l.scratch, "literals.json")
	var found ToolLiterals
	err := process.Run(ctx, []string{python, "-I", "-B", script, string(argument), out}, l.scratch, nil)
	if err != nil {
		return found, err
	}
	data, err := os.ReadFile(out)
	if err != nil {
		return found, err
	}
	err = json.Unmarshal(data, &found)
	return found, err
}
