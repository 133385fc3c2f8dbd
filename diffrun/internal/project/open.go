package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"taidiff/cases"
	"taidiff/oracle"
)

const (
	// DefaultFile is the project file that is read when none is named.
	DefaultFile = "diffrun.toml"
	// DefaultRecording is the folder beside it that `record` writes, and that the test of `init` reads.
	DefaultRecording = "testdata/recorded"
	bundledFile      = "cases/" + DefaultFile
)

// Choice is what the command line says about the project.
type Choice struct {
	File      string   // the project file
	Reference string   // a Python file in place of the project's module
	Adapter   string   // an adapter in place of the project's
	Allow     []string // more for the guard to let through
	Seeds     string   // a folder of saved cases in place of the project's
	Out       string   // the output folder
	Recorded  bool     // the reference is not run, so its files need not be there
}

// Open returns the chosen project: the named file, else the one in the current folder, else the bundled pair.
// It unpacks the embedded Python sources into scratch, where WorkerScript finds them.
func Open(c Choice, scratch string) (*Project, error) {
	for _, path := range []*string{&c.Reference, &c.Adapter, &c.Seeds, &c.Out} {
		if *path != "" {
			*path, _ = filepath.Abs(*path) // It fails only without a current folder, as opening then does.
		}
	}
	if err := os.CopyFS(filepath.Join(scratch, "oracle"), oracle.Sources); err != nil {
		return nil, err
	}
	if _, err := os.Stat(DefaultFile); c.File == "" && !errors.Is(err, fs.ErrNotExist) {
		c.File = DefaultFile
	}
	var p *Project
	var err error
	if c.File != "" {
		p, err = Load(c.File)
	} else {
		p, err = bundled(scratch, c.Out)
	}
	if err != nil {
		return nil, err
	}
	p.scratch = scratch
	if c.Reference != "" && !sameFile(c.Reference, p.Reference.Module) {
		if !p.Reference.BuiltIn() {
			return nil, fmt.Errorf("--reference replaces a module, but the [reference] of %s is a program; "+
				"edit that instead", p.Path)
		}
		p.replaceReference(c.Reference, c.Out)
	}
	if c.Adapter != "" {
		p.Reference.Adapter = c.Adapter
	}
	p.Reference.Allow = append(p.Reference.Allow, c.Allow...)
	if err := p.Reference.check("reference"); err != nil {
		return nil, fmt.Errorf("with --allow or --adapter: %w", err)
	}
	if c.Seeds != "" {
		p.Seeds = c.Seeds
		p.Inherited = ""
	}
	paths := []string{p.Port.Module, p.Port.Adapter, p.Conversations}
	if !c.Recorded {
		paths = append([]string{p.Reference.Module, p.Reference.Adapter}, paths...)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); path != "" && err != nil {
			return nil, fmt.Errorf("%s: %w; correct the path, which in %s is relative to that file",
				path, errors.Unwrap(err), filepath.Base(p.Path))
		}
	}
	return p, nil
}

// WorkerScript is the built-in Python worker's entry point, once Open has run.
func WorkerScript(scratch string) string { return filepath.Join(scratch, "oracle", "worker.py") }

// BinDir is the folder of this program.
func BinDir() string {
	exe, _ := os.Executable() // It does not fail on the systems that diffrun supports.
	if real, err := filepath.EvalSymlinks(exe); err == nil {
		exe = real
	}
	return filepath.Dir(exe)
}

// bundled reads the pair from the checkout that this program was built into, or else from the embedded copy.
func bundled(scratch, out string) (*Project, error) {
	root := filepath.Dir(BinDir())
	_, err := os.Stat(filepath.Join(root, bundledFile))
	checkout := err == nil && filepath.Base(BinDir()) == "bin"
	if !checkout {
		root = scratch
		if err := os.CopyFS(filepath.Join(root, "cases"), cases.Bundle); err != nil {
			return nil, err
		}
	}
	p, err := Load(filepath.Join(root, bundledFile))
	if err != nil {
		return nil, err
	}
	p.Bundled = true
	if !checkout {
		p.Port.Build = nil
		p.Seeds = filepath.Join(out, "seeds")
		p.Rules = filepath.Join(out, "accepted.toml")
	}
	return p, nil
}

// replaceReference puts a user's file in the module's place.
// If the module was a stand-in, the file gets a folder of its own for saved cases and rules.
// The examples then lose their expected results, which hold only for the stand-in.
func (p *Project) replaceReference(path, out string) {
	p.Reference.Module = path
	if !p.Reference.Standin {
		return
	}
	sum := sha256.Sum256([]byte(path))
	name := strings.TrimSuffix(filepath.Base(path), ".py")
	own := filepath.Join(out, "references", fmt.Sprintf("%s-%x", name, sum[:4]))
	p.Inherited = p.Seeds
	p.Seeds = filepath.Join(own, "seeds")
	p.Rules = filepath.Join(own, "accepted.toml")
	if p.Reference.Export != nil {
		p.Data = filepath.Join(own, "data")
	}
	p.Foreign = true
	p.Reference.Standin = false
	p.Complete = false
	for _, f := range p.Functions {
		for i := range f.Fixed {
			f.Fixed[i].Want = nil
		}
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
