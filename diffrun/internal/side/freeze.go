package side

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/scratch"
	"taidiff/port/py/porttest/recorded"
)

// These bytes stand for the places of a run in a recorded answer. JSON never holds them, so nothing is lost.
const (
	pairMark    = 1
	scratchMark = 2
	serverMark  = 3
)

// remarks is what a recording holds of an answer beside its value.
type remarks struct {
	Unobserved []cases.Channel  `json:"unobserved,omitempty"`
	Missed     []string         `json:"missed,omitempty"`
	Stderr     string           `json:"stderr,omitempty"`
	Refusal    *compare.Refusal `json:"refusal,omitempty"`
	Fault      *compare.Fault   `json:"fault,omitempty"`
}

// Freeze returns the answer of one of the pair's sides in a form that any pair can Thaw.
func (p *Pair) Freeze(input []byte, a compare.Answer, conversation bool) recorded.Line {
	r := remarks{Unobserved: a.Unobserved, Refusal: a.Refusal, Fault: a.Fault}
	if conversation { // What an example wants is no part of its input, and may change.
		r.Missed = a.Missed
	}
	if r.Missed != nil || a.UncaughtException() != "" {
		r.Stderr = a.Stderr
	}
	line := recorded.Line{Input: input, Answer: wire.Encode(a.Value)}
	if r.Unobserved != nil || r.Missed != nil || r.Stderr != "" || r.Refusal != nil || r.Fault != nil {
		line.Remarks, _ = json.Marshal(r) // Strings and bools always marshal.
	}
	for _, place := range p.places() {
		line.Answer = replace(line.Answer, place.text, place.mark)
		line.Remarks = replace(line.Remarks, place.text, place.mark)
	}
	return line
}

// Thaw returns a recorded answer as if a side of this pair had given it.
func (p *Pair) Thaw(line recorded.Line, conversation bool) (compare.Answer, error) {
	var a compare.Answer
	if conversation {
		if err := p.openStage(); err != nil {
			return a, err
		}
		a.Unexpand = p.stage.Unexpand
	}
	for _, place := range p.places() {
		line.Answer = replace(line.Answer, place.mark, place.text)
		line.Remarks = replace(line.Remarks, place.mark, place.text)
	}
	var err error
	a.Value, err = p.memo.Body(line.Answer)
	if err == nil && len(line.Remarks) > 0 {
		var r remarks
		err = json.Unmarshal(line.Remarks, &r)
		a.Unobserved, a.Missed, a.Stderr, a.Refusal, a.Fault = r.Unobserved, r.Missed, r.Stderr, r.Refusal, r.Fault
	}
	if err != nil {
		return a, fmt.Errorf("a recorded answer cannot be read: %w; record again", err)
	}
	return a, nil
}

func replace(text, from, to []byte) []byte {
	if !bytes.Contains(text, from) {
		return text
	}
	return bytes.ReplaceAll(text, from, to)
}

// place is a path or an address as JSON spells it, and the byte that stands for it.
type place struct{ text, mark []byte }

func newPlace(text string, mark byte) place {
	quoted := wire.Encode(text)
	return place{quoted[1 : len(quoted)-1], []byte{mark}}
}

func (p *Pair) places() []place {
	if p.marked == nil {
		p.marked = []place{newPlace(p.dir, pairMark), newPlace(p.launcher.scratch, scratchMark)}
		if p.stage != nil {
			p.marked = append(p.marked, newPlace(strings.TrimPrefix(p.stage.URL(), "http://"), serverMark))
		}
	}
	return p.marked
}

// Elsewhere returns a new pair whose paths have other letters and another length than those of any job's pair.
// An answer that it gives too will hold on another machine.
func (l *Launcher) Elsewhere() (*Pair, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	pair := &Pair{launcher: l, dir: filepath.Join(folder.Path, "elsewhere"), sides: map[instanceKey]Side{}, folder: folder}
	l.others = append(l.others, pair)
	return pair, nil
}
