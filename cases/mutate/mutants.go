package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"taidiff/cases"
)

// plan is mutate.toml.
type plan struct {
	Include []string `toml:"include"`
	Omit    []string `toml:"omit"`
	Slips   []slip   `toml:"slip"`
}

// slip is a mistake that porters make, as an edit of one file.
type slip struct {
	Name    string   `toml:"name"`
	File    string   `toml:"file"`
	Old     string   `toml:"old"`
	New     string   `toml:"new"`
	Imports []string `toml:"imports"` // the packages that the new text needs
}

// mutant is one file with one bug.
type mutant struct {
	file   string
	at     position
	what   string
	source func() []byte
}

func (m mutant) String() string { return fmt.Sprintf("%s:%d: %s", m.file, m.at.line, m.what) }

func loadPlan(path string) (plan, error) {
	var p plan
	data, err := cases.ReadText(path)
	if err != nil {
		return p, err
	}
	return p, cases.DecodeTOML(path, data, &p)
}

func (p plan) slips() ([]mutant, error) {
	var all []mutant
	for _, s := range p.Slips {
		source, err := os.ReadFile(s.File)
		if err != nil {
			return nil, err
		}
		if n := bytes.Count(source, []byte(s.Old)); n != 1 {
			return nil, fmt.Errorf("slip %q: its old text stands %d times in %s, want once; update the slip",
				s.Name, n, s.File)
		}
		before := source[:bytes.Index(source, []byte(s.Old))]
		at := position{1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before, '\n')}
		source = bytes.Replace(source, []byte(s.Old), []byte(s.New), 1)
		for _, path := range s.Imports {
			source = bytes.Replace(source, []byte("\nimport "), fmt.Appendf(nil, "\nimport %q\nimport ", path), 1)
		}
		all = append(all, mutant{s.File, at, s.Name, func() []byte { return source }})
	}
	return all, nil
}

// adapterGlobs returns globs of the port's files that adaptersFile lists.
func adapterGlobs() ([]string, error) {
	data, err := cases.ReadText(adaptersFile)
	var globs []string
	for line := range strings.Lines(string(data)) {
		if name := strings.TrimSpace(line); name != "" && !strings.HasPrefix(name, "#") {
			globs = append(globs, "port/internal/"+name+".go")
		}
	}
	return globs, err
}

// files returns the files that random mutants are drawn from.
func (p plan) files() ([]string, error) {
	omit, err := adapterGlobs()
	if err != nil {
		return nil, err
	}
	omit = append(omit, p.Omit...)
	var all []string
	for _, pattern := range p.Include {
		files, err := doublestar.FilepathGlob(pattern)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(all, func(file string) bool {
		return slices.ContainsFunc(omit, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
	}), nil
}

// shuffled returns every operator, constant and statement mutant of the agent core, in the seed's order.
func (p plan) shuffled(seed uint64) ([]mutant, error) {
	files, err := p.files()
	if err != nil {
		return nil, err
	}
	var all []mutant
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		more, err := mutantsOf(file, source)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all, nil
}

var swappedOperator = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL,
	token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR,
	token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.QUO, token.QUO: token.MUL,
	token.LAND: token.LOR, token.LOR: token.LAND,
}

// mutantsOf returns a mutant for each operator, integer, boolean and removable statement of one file.
func mutantsOf(file string, source []byte) ([]mutant, error) {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, file, source, 0)
	if err != nil {
		return nil, err
	}
	var all []mutant
	replace := func(from, to token.Pos, with string) {
		start, end := files.Position(from), files.Position(to)
		all = append(all, mutant{
			file:   file,
			at:     position{start.Line, start.Column},
			what:   fmt.Sprintf("%.50q becomes %.50q", source[start.Offset:end.Offset], with),
			source: func() []byte { return slices.Concat(source[:start.Offset], []byte(with), source[end.Offset:]) },
		})
	}
	drop := func(statements []ast.Stmt) {
		for _, s := range statements {
			switch s := s.(type) {
			case *ast.ExprStmt, *ast.IncDecStmt, *ast.BranchStmt:
				replace(s.Pos(), s.End(), "")
			case *ast.AssignStmt:
				if s.Tok != token.DEFINE {
					replace(s.Pos(), s.End(), "")
				}
			}
		}
	}
	ast.Inspect(tree, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ImportSpec:
			return false
		case *ast.BinaryExpr:
			if other, ok := swappedOperator[n.Op]; ok {
				replace(n.OpPos, n.OpPos+token.Pos(len(n.Op.String())), other.String())
			}
		case *ast.UnaryExpr:
			if n.Op == token.NOT {
				replace(n.OpPos, n.OpPos+1, "")
			}
		case *ast.BasicLit:
			if value, err := strconv.ParseInt(n.Value, 0, 63); err == nil && n.Kind == token.INT {
				replace(n.Pos(), n.End(), strconv.FormatInt(value+1, 10))
			}
		case *ast.Ident:
			if n.Name == "true" || n.Name == "false" {
				replace(n.Pos(), n.End(), strconv.FormatBool(n.Name == "false"))
			}
		case *ast.BlockStmt:
			drop(n.List)
		case *ast.CaseClause:
			drop(n.Body)
		}
		return true
	})
	return all, nil
}
