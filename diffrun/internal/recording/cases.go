package recording

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/search"
	"taidiff/diffrun/internal/suite"
	"taidiff/port/py/porttest/recorded"
)

// Generation returns the generated cases of a suite for one seed, and what the search for them reached.
// If a case cannot be read, it is empty, and Find gives the error.
func (r *Recording) Generation(of suite.Suite, seed uint64) (func(index int) cases.Case, *search.Reach) {
	s := r.suites[of.Plan().Name]
	if s == nil {
		return nil, nil // Only a replay has such a suite, and that generates nothing.
	}
	return func(index int) cases.Case {
		origin := cases.Origin{Source: cases.Generated, Seed: seed, Index: index}
		line, _, err := r.generatedLine(s, origin)
		c, errCase := r.caseOf(s, line)
		if err := cmp.Or(err, errCase); err != nil {
			r.broken.CompareAndSwap(nil, &err)
		}
		c.Origin = origin
		return c
	}, s.about.reach(r.project)
}

func (r *Recording) generatedLine(s *stored, o cases.Origin) (line recorded.Line, found bool, err error) {
	if o.Seed < r.Seed || o.Seed > r.LastSeed || o.Index >= s.Generated {
		return line, false, nil
	}
	line, err = r.blocks.line(r.Index, s.Suite, s.Listed+int(o.Seed-r.Seed)*s.Generated+o.Index)
	return line, err == nil, err
}

func (r *Recording) caseOf(s *stored, line recorded.Line) (cases.Case, error) {
	c, err := suite.Decode(s.Name, line.Input)
	if err != nil {
		return c, fmt.Errorf("%s: a case cannot be read: %w; record again", filepath.Join(r.Dir, s.File), err)
	}
	return c, nil
}

// listed returns the cases that the project listed when a suite was recorded.
func (r *Recording) listed(s *stored) ([]suite.Encoded, error) {
	var all []suite.Encoded
	for i := range s.Listed {
		line, err := r.blocks.line(r.Index, s.Suite, i)
		if err != nil {
			return nil, err
		}
		c, err := r.caseOf(s, line)
		if err != nil {
			return nil, err
		}
		c.Origin = cases.Origin{Source: cases.Fixed, Path: filepath.Join(r.Dir, s.File), Index: i + 1}
		c.Origin.Path, _ = filepath.Abs(c.Origin.Path) // The file has just been read.
		all = append(all, suite.Encoded{Case: c, Bytes: line.Input})
	}
	return all, nil
}

// Find implements side.Recording. It finds a generated case by its origin, and any other if Seek has been told of it.
func (r *Recording) Find(c *cases.Case, input []byte) (line recorded.Line, found bool, err error) {
	if broken := r.broken.Load(); broken != nil {
		return line, false, *broken
	}
	s := r.suites[c.Suite]
	if s != nil && c.Origin.Source == cases.Generated {
		line, found, err = r.generatedLine(s, c.Origin)
		if err != nil || found && bytes.Equal(line.Input, input) {
			return line, found, err
		}
	}
	if known := r.sought[keyOf(c.Suite, input)]; known != nil {
		return *known, true, nil
	}
	return recorded.Line{}, false, nil
}

// keyOf names an input. All conversation suites run the same reference, so they answer for each other.
func keyOf(suiteName string, input []byte) caseKey {
	return caseKey{scopeOf(suiteName), string(input)}
}

type caseKey struct{ scope, input string }

// Seek readies Find for some cases. It must not be called during a run, and does nothing on a nil recording.
func (r *Recording) Seek(all []cases.Case) error {
	if r == nil {
		return nil
	}
	wanted := map[caseKey]cases.Case{}
	left := map[string]int{} // by scope
	var order []caseKey
	for _, c := range all {
		key := keyOf(c.Suite, suite.Encode(c).Bytes)
		if _, asked := r.sought[key]; !asked {
			r.sought[key] = nil
			wanted[key] = c
			left[key.scope]++
			order = append(order, key)
		}
	}
	for _, s := range r.Suites {
		scope := scopeOf(s.Name)
		if left[scope] == 0 {
			continue
		}
		for line, err := range r.Lines(s) {
			if err != nil {
				return err
			}
			key := caseKey{scope, string(line.Input)}
			if _, isWanted := wanted[key]; !isWanted {
				continue
			}
			r.sought[key] = &recorded.Line{Answer: bytes.Clone(line.Answer), Remarks: bytes.Clone(line.Remarks)}
			delete(wanted, key)
			left[scope]--
			if left[scope] == 0 {
				break
			}
		}
	}
	for _, key := range order {
		c, isLeft := wanted[key]
		if !isLeft {
			continue
		}
		r.sought[key] = savedAnswer(c)
		if r.sought[key] == nil {
			r.lacking[c.Suite] = append(r.lacking[c.Suite], c)
		}
	}
	return nil
}

// savedAnswer returns the answer that the reference gave when a call was saved, if the file has all of it.
func savedAnswer(c cases.Case) *recorded.Line {
	if c.Origin.Source != cases.Saved || c.Script != nil {
		return nil
	}
	saved, err := cases.Load(c.Origin.Path)
	answer, _ := saved.Ref.(wire.Object)
	_, returned := answer.Lookup("ok")
	if err != nil || saved.Unstable != "" || !returned && answer.Get("error") == nil {
		return nil
	}
	return &recorded.Line{Answer: wire.Encode(answer)}
}
