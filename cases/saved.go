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
	SavedFormat = 1
	// ScriptedSuite is the suite of the scripts that people wrote.
	ScriptedSuite = "conversation.scripted"
	// GeneratedSuite is the suite of generated conversations.
	GeneratedSuite = "conversation.generated"

	maxAnswerBytes = 64 << 10 // of each answer in a saved case
)

// Record is a saved case: the literal input, and for the reader what it showed when it was saved.
type Record struct {
	Case
	// Findings is the fingerprint of each difference that the case was saved for.
	Findings  wire.Array
	Ref, Port wire.Value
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
	origin := wire.Object{{Key: "seed", Value: wire.Int(strconv.FormatUint(r.Origin.Seed, 10))}, {Key: "index", Value: wire.IntOf(r.Origin.Index)}}
	if r.Origin.Source != Generated {
		from, _ := filepath.Rel(base, r.Origin.Path) // Both are absolute.
		origin = wire.Object{{Key: "file", Value: filepath.ToSlash(from)}}
	}
	o := wire.Object{{Key: "format", Value: wire.IntOf(SavedFormat)}, {Key: "suite", Value: r.Suite}}
	o = append(o, r.Input()...)
	if r.Want != nil {
		o = o.With("want", r.Want)
	}
	o = o.With("origin", origin).With("findings", r.Findings).With("ref", bounded(r.Ref)).With("port", bounded(r.Port))
	levels := 1
	if r.Script != nil {
		levels = 3
	}
	return WriteFile(path, append(wire.Indent(o, levels), '\n'))
}

func bounded(answer wire.Value) wire.Value {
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
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		data, err := ReadText(path)
		if err != nil {
			return Record{}, err
		}
		v, err := wire.Parse(data)
		if o, _ := v.(wire.Object); err != nil || o.Get("turns") == nil {
			var r Record
			if err == nil {
				r, err = recordFrom(o)
			}
			if err != nil {
				return r, fmt.Errorf("%s: this saved case cannot be read: %w (mend the file, restore it or delete it)", path, err)
			}
			r.Origin = Origin{Source: Saved, Path: path}
			return r, nil
		}
	}
	script, err := LoadScript(path)
	return Record{Case: Case{Suite: ScriptedSuite, Script: script, Origin: Origin{Source: Fixed, Path: path}}}, err
}

func recordFrom(o wire.Object) (Record, error) {
	format, _ := o.Get("format").(wire.Int)
	if n, err := strconv.Atoi(string(format)); err != nil || n < 1 {
		return Record{}, fmt.Errorf(`its "format" is %.20s, want 1`, wire.Encode(o.Get("format")))
	} else if n > SavedFormat {
		return Record{}, fmt.Errorf("its format %d is newer than this diffrun's %d, so upgrade diffrun", n, SavedFormat)
	}
	suite, _ := o.Get("suite").(string)
	if suite == "" {
		return Record{}, errors.New(`it needs "suite"`)
	}
	for _, m := range o { // Any key may be a note, but a misspelt part of the input would change the case.
		if cure := Suggest(m.Key, []string{"kwargs"}); m.Key != "kwargs" && m.Key != "args" && strings.HasPrefix(cure, "did") {
			return Record{}, fmt.Errorf("unknown key %q; %s", m.Key, cure)
		}
	}
	c, err := FromInput(suite, o)
	c.Want, _ = o.Get("want").(wire.Object)
	findings, _ := o.Get("findings").(wire.Array)
	return Record{Case: c, Findings: findings, Ref: o.Get("ref"), Port: o.Get("port")}, err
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
		ext, hidden := strings.ToLower(filepath.Ext(path)), path != root && strings.HasPrefix(filepath.Base(path), ".")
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
