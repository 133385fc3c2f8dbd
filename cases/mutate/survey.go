package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/cover"
)

// position is a line and a column, both from 1.
type position struct{ line, column int }

func (p position) before(line, column int) bool { return cmp.Or(p.line-line, p.column-column) < 0 }

// part is one conversation or one function suite of a run, and what it executes of the port.
type part struct {
	name     string // the suite, or the path of the case in the sandbox
	function bool
	blocks   map[string][]cover.ProfileBlock // the executed blocks by file, or nil if they are not known
}

// survey says which cases execute which code. Only those can notice a bug in it, so only those are run.
type survey struct {
	parts  []*part
	start  *part                           // what the worker executes before any call
	blocks map[string][]cover.ProfileBlock // every block by file, executed or not
}

func inBlocks(blocks []cover.ProfileBlock, at position) bool {
	return slices.ContainsFunc(blocks, func(b cover.ProfileBlock) bool {
		return !at.before(b.StartLine, b.StartCol) && at.before(b.EndLine, b.EndCol)
	})
}

// reaching returns the parts that may notice a mutant. Those that execute the most of its file come first.
func (s *survey) reaching(m mutant) []*part {
	// Any part may depend on code that runs at the start, or that lies in no block, as a constant or a case label does.
	reachesAll := !inBlocks(s.blocks[m.file], m.at) || inBlocks(s.start.blocks[m.file], m.at)
	parts := slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool {
		return !reachesAll && p.blocks != nil && !inBlocks(p.blocks[m.file], m.at)
	})
	slices.SortStableFunc(parts, func(a, b *part) int { return len(b.blocks[m.file]) - len(a.blocks[m.file]) })
	return parts
}

// buildForSurvey builds a worker that records what it executes (see port/cmd/tai-worker/reach.go), and a runner that
// ignores the files of those records. Otherwise the runner would spend minutes on examining them as differences.
func (box *sandbox) buildForSurvey(ctx context.Context) (string, error) {
	bin, err := box.build(ctx, nil, "-tags=reach", "-covermode=atomic",
		"-coverpkg=./port/internal/...,./port/cmd/tai-worker",
		"-ldflags=-X main.reachFolder="+sandboxSurveyDir+"/functions")
	if err != nil {
		return "", err
	}
	const file = "cases/diffrun.toml"
	const table = "\n[conversation]\n"
	project, err := os.ReadFile(file)
	if err := errors.Join(err, os.Remove(filepath.Join(bin, "diffrun"))); err != nil {
		return "", err
	}
	edited := bytes.Replace(project, []byte(table), []byte(table+`ignore = ["home/.reach"]`+"\n"), 1)
	return bin, goBuild(ctx, ".", bin, &mutant{file: file, source: func() []byte { return edited }}, "./diffrun")
}

// takeSurvey makes one whole run, to learn which code each part executes. The run's verdict is not used.
func (box *sandbox) takeSurvey(ctx context.Context) (*survey, error) {
	bin, err := box.buildForSurvey(ctx)
	if err != nil {
		return nil, err
	}
	args := append([]string{"run", "--no-shrink", "--keep", "--out", sandboxSurveyDir}, box.flags...)
	out, _ := box.diffrun(ctx, bin, "--bind", args...)
	tool, err := exec.CommandContext(ctx, "go", "tool", "-n", "covdata").Output()
	if err != nil {
		return nil, fmt.Errorf("go tool covdata: %w", err)
	}
	s := &survey{blocks: map[string][]cover.ProfileBlock{}}
	root := box.surveyFolder()
	read := func(p *part, counters string) error {
		return s.read(ctx, p, strings.TrimSpace(string(tool)), filepath.Join(root, counters))
	}
	functions, _ := os.ReadDir(filepath.Join(root, "functions")) // If this fails, s.start stays nil, which is reported below.
	for _, entry := range functions {
		p := &part{name: entry.Name(), function: true}
		if err := read(p, "functions/"+p.name); err != nil {
			return nil, err
		}
		if p.name == "$start" {
			s.start = p
		} else if !strings.HasPrefix(p.name, "$") {
			s.parts = append(s.parts, p)
		}
	}
	if s.start == nil {
		return nil, fmt.Errorf("the survey of the port recorded nothing:\n%s", out)
	}
	for _, pattern := range []string{"keep/*/*/*/case.json", "keep/*/*/case.json"} { // Scripts, then generated ones.
		paths, _ := fs.Glob(os.DirFS(root), pattern) // The pattern is valid.
		for _, path := range paths {
			p := &part{name: filepath.Join(sandboxSurveyDir, path)}
			if err := read(p, filepath.Join(filepath.Dir(path), "port/home/.reach")); err != nil {
				return nil, err
			}
			s.parts = append(s.parts, p)
		}
	}
	return s, nil
}

// read fills in a part from a folder of Go's coverage counters, if there is one.
func (s *survey) read(ctx context.Context, p *part, covdata, folder string) error {
	// Go writes one file that describes the code, and at least one with counters.
	if entries, _ := os.ReadDir(folder); len(entries) < 2 {
		return nil
	}
	path := filepath.Join(folder, "profile")
	if out, err := exec.CommandContext(ctx, covdata, "textfmt", "-i", folder, "-o", path).CombinedOutput(); err != nil {
		return fmt.Errorf("read the coverage of %s: %w\n%s", p.name, err, out)
	}
	profiles, err := cover.ParseProfiles(path)
	p.blocks = map[string][]cover.ProfileBlock{}
	for _, profile := range profiles {
		_, file, _ := strings.Cut(profile.FileName, "/") // It begins with the module's name.
		s.blocks[file] = profile.Blocks
		for _, b := range profile.Blocks {
			if b.Count > 0 {
				p.blocks[file] = append(p.blocks[file], b)
			}
		}
	}
	return errors.Join(err, os.RemoveAll(folder))
}
