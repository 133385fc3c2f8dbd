package project

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/gen"
)

const (
	defaultCases         = 1000
	defaultConversations = 50
	defaultTimeout       = 10 // seconds
)

// Load reads and checks a project file. Every error names the file, the place and the cure.
func Load(path string) (*Project, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	data, err := cases.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the project file: %w", err)
	}
	if err := CheckFormat(path, data, Format); err != nil {
		return nil, err
	}
	p := &Project{
		Path: path, Dir: filepath.Dir(path), Seeds: "testdata/seeds", Cases: defaultCases, Timeout: defaultTimeout,
		Compare: compare.Exact, Conversation: Conversation{Cases: defaultConversations, AuditTable: "audit"},
	}
	if err := cases.DecodeTOML(path, data, p); err != nil {
		return nil, err
	}
	p.Rules = strings.TrimSuffix(path, ".toml") + ".accepted.toml"
	p.Harvested = strings.TrimSuffix(path, ".toml") + ".harvested.jsonl"
	p.Files = []string{path, p.Harvested}
	paths := []*string{
		&p.Seeds, &p.Conversations, &p.Reference.Module, &p.Reference.Adapter, &p.Port.Module, &p.Port.Adapter,
	}
	for _, field := range paths {
		*field = p.Resolve(*field)
	}
	p.Conversation.Compare = cmp.Or(p.Conversation.Compare, p.Compare)
	p.Conversation.Timeout = cmp.Or(p.Conversation.Timeout, p.Timeout)
	if err := p.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	own := p.Lists
	p.Lists = Lists{}
	if err := p.add(own, path, data); err != nil {
		return nil, err
	}
	if err := p.eachFile("include", p.Include, p.include); err != nil {
		return nil, err
	}
	if err := p.eachFile("example_files", p.ExampleFiles, p.addExamples); err != nil {
		return nil, err
	}
	return p, p.addHarvested()
}

// addHarvested passes over the calls of a function that is not listed now, since the user never wrote them.
func (p *Project) addHarvested() error {
	calls, err := cases.LoadExamples(p.Harvested)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, c := range calls {
		if f := p.Function(c.Suite); f != nil {
			f.Fixed = append(f.Fixed, c)
		}
	}
	return err
}

// CheckFormat refuses a TOML file of a newer format before its new keys are refused one by one.
func CheckFormat(path string, data []byte, newest int) error {
	var head struct{ Format int }
	if toml.Unmarshal(data, &head) == nil && head.Format > newest {
		return fmt.Errorf("%s: format %d is newer than this diffrun's %d; upgrade diffrun", path, head.Format, newest)
	}
	return nil
}

// Resolve makes a path of the project file absolute. It leaves "" alone.
func (p *Project) Resolve(path string) string {
	path = cases.Expand(path, map[string]string{"project": p.Dir})
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

func (p *Project) eachFile(key string, patterns []string, read func(path string) error) error {
	for _, pattern := range patterns {
		base, rest := doublestar.SplitPattern(pattern)
		base = p.Resolve(base)
		names, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly())
		if err != nil || len(names) == 0 {
			return fmt.Errorf("%s: %s: %q matches no file; correct it or remove it", p.Path, key, pattern)
		}
		for _, name := range slices.Sorted(slices.Values(names)) {
			p.Files = append(p.Files, filepath.Join(base, name))
			if err := read(filepath.Join(base, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Project) include(path string) error {
	data, err := cases.ReadText(path)
	if err != nil {
		return err
	}
	var lists Lists
	if err := cases.DecodeTOML(path, data, &lists); err != nil {
		return err
	}
	return p.add(lists, path, data)
}

// entryLocation returns the file and line of the nth [[table]].
func entryLocation(path string, data []byte, table string, n int) string {
	found := regexp.MustCompile(`(?m)^[ \t]*\[\[[ \t]*`+table+`[ \t]*\]\]`).FindAllIndex(data, n+1)
	if len(found) <= n {
		return path
	}
	return fmt.Sprintf("%s:%d", path, 1+bytes.Count(data[:found[n][0]], []byte("\n")))
}

func (p *Project) add(lists Lists, path string, data []byte) error {
	p.Hash = fmt.Sprintf("%x", sha256.Sum256(append([]byte(p.Hash), data...)))
	for i, f := range lists.Functions {
		f.Location = entryLocation(path, data, "function", i)
		if err := p.addFunction(f, path); err != nil {
			return fmt.Errorf("%s: function %q: %w", f.Location, f.Name, err)
		}
	}
	if err := p.addObjects(lists.Objects, path, data); err != nil {
		return err
	}
	for i, m := range lists.Masks {
		if err := errors.Join(m.Compile(), checkChannel("channel", m.Channel)); err != nil {
			return fmt.Errorf("%s: mask: %w", entryLocation(path, data, "mask", i), err)
		}
	}
	p.Masks = append(p.Masks, lists.Masks...)
	p.Programs = append(p.Programs, lists.Programs...)
	p.Tools = append(p.Tools, lists.Tools...)
	p.Scenes = append(p.Scenes, lists.Scenes...)
	if err := (gen.Conversation{Tools: lists.Tools}).Check(); len(lists.Tools) > 0 && err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Function returns the suite with this name, or nil.
func (p *Project) Function(name string) *Function {
	if i := slices.IndexFunc(p.Functions, func(f *Function) bool { return f.Name == name }); i >= 0 {
		return p.Functions[i]
	}
	return nil
}

// FunctionNames returns the names of the function suites.
func (p *Project) FunctionNames() []string {
	var names []string
	for _, f := range p.Functions {
		names = append(names, f.Name)
	}
	return names
}

func (p *Project) addFunction(f *Function, path string) error {
	f.Reference = cmp.Or(f.Reference, f.Name)
	f.Compare = cmp.Or(f.Compare, p.Compare)
	f.Errors = cmp.Or(f.Errors, compare.ErrorMessage)
	if err := p.checkEntry(f); err != nil {
		return err
	}
	if _, err := f.Generator().Compile(); err != nil {
		return err
	}
	for i, example := range f.Examples {
		args, err := wire.From(example)
		if err != nil {
			return fmt.Errorf("examples[%d]: %w", i, err)
		}
		origin := cases.Origin{Source: cases.Fixed, Path: path}
		f.Fixed = append(f.Fixed, cases.Case{Suite: f.Name, Args: args.(wire.Array), Origin: origin})
	}
	p.Functions = append(p.Functions, f)
	return nil
}

// checkEntry checks the keys that a function shares with an object.
func (p *Project) checkEntry(f *Function) error {
	namesake := p.Function(f.Name)
	if o := p.Object(f.Name); o != nil {
		namesake = o.Constructor()
	}
	switch {
	case f.Name == "":
		return errors.New(`it needs a name = "..."`)
	case strings.HasPrefix(f.Name, "$") || strings.HasPrefix(f.Name, ConversationPrefix):
		return errors.New("names that begin with $ or conversation. are the runner's own; choose another")
	case namesake != nil:
		return fmt.Errorf("%s has the same name; rename one", namesake.Location)
	case f.Cases != nil && *f.Cases < 0:
		return errors.New("cases cannot be negative")
	case p.Reference.Command != nil || p.Port.Command != nil:
		return errors.New("a command side runs only conversations; give both sides a module or a worker")
	}
	return checkModes(f)
}

func checkModes(f *Function) error {
	badErrors := oneOf("errors", f.Errors, compare.ErrorMessage, compare.ErrorType, compare.ErrorAny)
	return cmp.Or(checkMode(f.Compare), f.checkEffects(), badErrors)
}

func (p *Project) addExamples(path string) error {
	examples, err := cases.LoadExamples(path)
	for _, c := range examples {
		f := p.Function(c.Suite)
		if f == nil {
			cure := cases.Suggest(c.Suite, p.FunctionNames())
			return fmt.Errorf("%s:%d: no function is named %q; %s", path, c.Origin.Index, c.Suite, cure)
		}
		f.Fixed = append(f.Fixed, c)
	}
	return err
}
