package cases

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

const (
	// SavedFormat is the newest version of the saved case format that this build reads.
	// Format 2 adds the calls of an object. A case without them is still written in format 1.
	SavedFormat = 2
	// ScriptedSuite is the suite of the scripts that people wrote.
	ScriptedSuite = "conversation.scripted"
	// GeneratedSuite is the suite of generated conversations.
	GeneratedSuite = "conversation.generated"

	maxAnswerBytes = 64 << 10 // A saved case keeps only the start of a longer answer.
)

// Record is a saved case. A replay uses only its Case. The other fields show what differed when it was saved.
type Record struct {
	Case
	// Findings is the fingerprint of each difference that the case was saved for.
	Findings  wire.Array
	Ref, Port wire.Value
	// Unstable names the side that differed from itself, if one did. Ref and Port are then two answers of that side.
	Unstable string
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// FileName is the case's path within a folder of saved cases. It depends on the suite and the input alone, so a
// case that is found again is not saved twice.
func (c Case) FileName() string {
	sum := sha256.Sum256(append([]byte(c.Suite), wire.Encode(c.Input())...))
	folder := strings.TrimLeft(unsafeInName.ReplaceAllString(c.Suite, "_"), ".")
	return filepath.Join(folder, fmt.Sprintf("%x.json", sum[:6]))
}

// Save writes the record in one step. An origin's path is written relative to base.
func (r Record) Save(path, base string) error {
	format, levels := 1, 1
	switch {
	case r.Script != nil:
		levels = 3
	case r.Calls != nil:
		format, levels = 2, 2
	}
	o := wire.Object{{Key: "format", Value: wire.IntOf(format)}, {Key: "suite", Value: r.Suite}}
	o = append(o, r.Input()...)
	if r.Want != nil {
		o = o.With("want", r.Want)
	}
	o = o.With("origin", r.Origin.value(base)).With("findings", r.Findings)
	if r.Unstable != "" {
		o = o.With("unstable", r.Unstable)
	}
	o = o.With("ref", shortened(r.Ref)).With("port", shortened(r.Port))
	return WriteFile(path, append(wire.Indent(o, levels), '\n'))
}

// value returns the origin as a saved case holds it, with its path relative to base.
func (o Origin) value(base string) wire.Object {
	if o.Source == Generated {
		seed := wire.Int(strconv.FormatUint(o.Seed, 10))
		return wire.Object{{Key: "seed", Value: seed}, {Key: "index", Value: wire.IntOf(o.Index)}}
	}
	file, _ := filepath.Rel(base, o.Path) // Both paths are absolute, so this cannot fail.
	return wire.Object{{Key: "file", Value: filepath.ToSlash(file)}}
}

// shortened returns an answer, or its size and its start if it is longer than maxAnswerBytes.
func shortened(answer wire.Value) wire.Value {
	data := wire.Encode(answer)
	if len(data) <= maxAnswerBytes {
		return answer
	}
	return wire.Object{
		{Key: "bytes", Value: wire.IntOf(len(data))},
		{Key: "begins", Value: strings.ToValidUTF8(string(data[:maxAnswerBytes/8]), "")},
	}
}

// Load reads a saved case or a script. Errors name the file.
func Load(path string) (Record, error) {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return loadScriptRecord(path)
	}
	data, err := ReadText(path)
	if err != nil {
		return Record{}, err
	}
	v, err := wire.Parse(data)
	if err != nil {
		return Record{}, unreadableCase(path, err)
	}
	o, _ := v.(wire.Object)
	if o.Get("turns") != nil {
		return loadScriptRecord(path)
	}
	r, err := recordFrom(o)
	if err != nil {
		return r, unreadableCase(path, err)
	}
	r.Origin = Origin{Source: Saved, Path: path}
	return r, nil
}

func unreadableCase(path string, err error) error {
	return fmt.Errorf("%s: this saved case cannot be read: %w (mend the file, restore it or delete it)", path, err)
}

func loadScriptRecord(path string) (Record, error) {
	script, err := LoadScript(path)
	return Record{Case: Case{Suite: ScriptedSuite, Script: script, Origin: Origin{Source: Fixed, Path: path}}}, err
}

func recordFrom(o wire.Object) (Record, error) {
	format, _ := o.Get("format").(wire.Int)
	n, err := strconv.Atoi(string(format))
	if err != nil || n < 1 {
		return Record{}, fmt.Errorf(`its "format" is %.20s, want 1`, wire.Encode(o.Get("format")))
	}
	if n > SavedFormat {
		return Record{}, fmt.Errorf("its format %d is newer than this diffrun's %d, so upgrade diffrun", n, SavedFormat)
	}
	suite, _ := o.Get("suite").(string)
	if suite == "" {
		return Record{}, errors.New(`it needs "suite"`)
	}
	// Unknown keys are allowed, as notes. But a misspelt "kwargs" would silently drop the case's keyword arguments.
	for _, m := range o {
		if m.Key == "args" || m.Key == "kwargs" {
			continue
		}
		if known := []string{"kwargs"}; nearest(m.Key, known) != "" {
			return Record{}, fmt.Errorf("unknown key %q; %s", m.Key, Suggest(m.Key, known))
		}
	}
	if n == 1 {
		o = o.Without("calls") // In that format it is a note like any other.
	}
	c, err := FromInput(suite, o)
	c.Want, _ = o.Get("want").(wire.Object)
	findings, _ := o.Get("findings").(wire.Array)
	unstable, _ := o.Get("unstable").(string)
	return Record{Case: c, Findings: findings, Ref: o.Get("ref"), Port: o.Get("port"), Unstable: unstable}, err
}

// LoadAll reads a file, or every .json and .toml file below a folder in the order of their paths. Hidden files
// and folders are passed over.
func LoadAll(root string) ([]Case, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	var all []Case
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		ext := strings.ToLower(filepath.Ext(path))
		hidden := path != root && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || path != root && ext != ".json" && ext != ".toml":
			return nil
		}
		r, err := Load(path)
		all = append(all, r.Case)
		return err
	})
	return all, err
}
