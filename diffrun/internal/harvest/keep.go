package harvest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// Every run compares the harvested calls, and reads their file whole, so both are bounded.
const (
	maxCalls = 1000 // of one function
	maxBytes = 16 << 20
)

// keep adds the calls in the hook's logs to a file. What the file holds stays as it is.
func (o *Outcome) keep(path string, logs []string) error {
	text, err := cases.ReadText(path)
	var known []cases.Case
	if err == nil {
		known, err = cases.LoadExamples(path)
	} else if errors.Is(err, fs.ErrNotExist) {
		text, err = fmt.Appendf(nil, `{"format": %d}`, cases.ExamplesFormat), nil
	}
	if err != nil {
		return err
	}
	text = append(bytes.TrimSpace(text), '\n')
	sizeBefore := len(text)

	isOld := map[string]bool{} // false for a call that this harvest has counted
	counts := map[string]int{}
	for _, c := range known {
		isOld[string(lineOf(c))] = true
		counts[c.Suite]++
	}
	err = o.readLogs(logs, func(f *Function, c cases.Case) {
		line := lineOf(c)
		old, seen := isOld[string(line)]
		isOld[string(line)] = false
		switch {
		case old:
			f.Known++
		case seen:
		case counts[f.Name] >= maxCalls:
			f.Dropped[fmt.Sprintf("the file has %d calls of this function", maxCalls)]++
		case len(text)+len(line) > maxBytes:
			f.Dropped[fmt.Sprintf("the file has %d MiB", maxBytes>>20)]++
		default:
			text = append(text, line...)
			counts[f.Name]++
			f.New++
		}
	})
	if err != nil || len(text) == sizeBefore {
		return err
	}
	return cases.WriteFile(path, text)
}

func lineOf(c cases.Case) []byte {
	return append(wire.Indent(slices.Concat(wire.Object{{Key: "fn", Value: c.Suite}}, c.Input()), 0), '\n')
}

// readLogs passes on each call that was written down, and counts the others.
func (o *Outcome) readLogs(logs []string, take func(*Function, cases.Case)) error {
	for _, log := range logs {
		data, err := os.ReadFile(log)
		if err != nil {
			return err
		}
		for line := range bytes.Lines(data) {
			value, _ := wire.Parse(line) // A process that was killed may have left half a line.
			entry, _ := value.(wire.Object)
			i := slices.IndexFunc(o.Functions, func(f *Function) bool { return f.Name == entry.Get("fn") })
			if i < 0 {
				continue
			}
			f := o.Functions[i]
			if why, dropped := entry.Get("why").(string); dropped {
				f.Dropped[why]++
			} else if c, err := cases.FromInput(f.Name, entry); err == nil {
				take(f, c)
			}
		}
	}
	return nil
}
