package porttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/port/py/porttest/recorded"
)

// savedFormat is the newest version of a saved case that this release reads.
const savedFormat = 2

// cases yields a suite's saved cases, and then its recorded ones. An error is the last thing that it yields.
func (r *runner) cases(s *recorded.Suite) iter.Seq2[testCase, error] {
	return func(yield func(testCase, error) bool) {
		left := slices.Clone(r.saved[s.Name])
		yieldLeft := func() bool {
			unrecorded := left
			left = nil
			return !slices.ContainsFunc(unrecorded, func(c testCase) bool { return !yield(c, nil) })
		}
		number := 0
		for line, err := range r.index.Lines(s) {
			c := testCase{Line: line, name: fmt.Sprint("listed-", number+1), isListed: number < s.Listed}
			if err == nil && c.isListed {
				input := parse(line.Input)
				if i := slices.IndexFunc(left, func(saved testCase) bool { return equal(parse(saved.Input), input) }); i >= 0 {
					c.name, c.isSaved = left[i].name, true
					left = slices.Delete(left, i, i+1)
				}
			} else if err == nil {
				if !yieldLeft() {
					return
				}
				generated := number - s.Listed
				c.name = fmt.Sprintf("seed-%d-%d", r.index.Seed+uint64(generated/s.Generated), generated%s.Generated)
			}
			if !yield(c, err) || err != nil {
				return
			}
			number++
		}
		yieldLeft()
	}
}

// loadSaved returns the saved calls below a folder, by suite, and every path that it looked at.
func loadSaved(root string) (saved map[string][]testCase, seen []string, err error) {
	saved = map[string][]testCase{}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		seen = append(seen, path)
		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || isHidden || entry.IsDir() || !strings.EqualFold(filepath.Ext(name), ".json"):
			return err
		}
		suite, c, err := readSaved(path)
		if err != nil {
			return fmt.Errorf("%s: this saved case cannot be read: %w", path, err)
		}
		if c.Input != nil {
			saved[suite] = append(saved[suite], c)
		}
		return nil
	})
	return saved, seen, err
}

// readSaved leaves the Input nil for a conversation, and the Answer nil unless the file has all of the reference's.
func readSaved(path string) (suite string, c testCase, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", c, err
	}
	members, err := split(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil || members["script"] != nil || members["turns"] != nil {
		return "", c, err
	}
	var format int
	if json.Unmarshal(members["format"], &format) == nil && format > savedFormat {
		return "", c, fmt.Errorf("its format %d is newer than this release's %d; %w", format, savedFormat, recorded.ErrNewer)
	}
	if format < 1 || json.Unmarshal(members["suite"], &suite) != nil || members["args"] == nil {
		return "", c, errors.New(`it needs "format", "suite" and "args"`)
	}
	if members["kwargs"] == nil {
		members["kwargs"] = []byte("{}")
	}
	c = testCase{name: "saved-" + strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), isSaved: true, isListed: true}
	c.Input = fmt.Appendf(nil, `{"args":%s,"kwargs":%s`, members["args"], members["kwargs"])
	if format > 1 && members["calls"] != nil {
		c.Input = fmt.Appendf(c.Input, `,"calls":%s`, members["calls"])
	}
	c.Input = append(c.Input, '}')
	answer, _ := split(members["ref"])
	if members["unstable"] == nil && (answer["ok"] != nil || answer["error"] != nil) {
		c.Answer = members["ref"]
	}
	return suite, c, nil
}
