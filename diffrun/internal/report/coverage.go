package report

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/side"
)

// Coverage is what the compared cases reached of the reference.
type Coverage struct {
	Lines            int      `json:"lines"`
	Reached          int      `json:"reached"`
	Min              float64  `json:"min,omitempty"`
	Omitted          []string `json:"omitted,omitempty"`
	ToolsNeverCalled []string `json:"tools_never_called,omitempty"`
	Files            []File   `json:"files"`
}

// File is one source file of the reference. Missed is sorted.
type File struct {
	Path      string        `json:"path"`
	Lines     int           `json:"lines"`
	Missed    []int         `json:"missed"`
	Functions []side.Extent `json:"functions"`
	Source    string        `json:"source"`
}

// AddCoverage sets the coverage from what each process of the reference has reached.
// It leaves out the files that match one of the omitted globs.
func (b *Builder) AddCoverage(files []side.FileCoverage, minPercent float64, omitted []string) {
	b.Coverage = &Coverage{Min: minPercent, Omitted: omitted}
	for _, file := range files {
		path := b.Project.ShownPath(file.Path)
		if compare.MatchesAny(omitted, path) {
			continue
		}
		reached := slices.Sorted(slices.Values(file.Reached))
		missed := slices.DeleteFunc(slices.Sorted(slices.Values(file.Lines)), func(line int) bool {
			_, found := slices.BinarySearch(reached, line)
			return found
		})
		source, _ := os.ReadFile(file.Path) // Without it, the page shows only line numbers.
		b.Coverage.Add(File{
			Path: path, Lines: len(file.Lines), Missed: missed, Functions: file.Functions, Source: string(source),
		})
	}
}

// Add takes one process's view of a file. A line is missed only if every process missed it.
func (c *Coverage) Add(file File) {
	i, known := slices.BinarySearchFunc(c.Files, file.Path, func(f File, path string) int {
		return strings.Compare(f.Path, path)
	})
	if !known {
		c.Files = slices.Insert(c.Files, i, file)
		c.Lines, c.Reached = c.Lines+file.Lines, c.Reached+file.Lines-len(file.Missed)
		return
	}
	before := len(c.Files[i].Missed)
	c.Files[i].Missed = slices.DeleteFunc(c.Files[i].Missed, func(line int) bool { return !file.misses(line) })
	c.Reached += before - len(c.Files[i].Missed)
}

func (f File) misses(line int) bool {
	_, found := slices.BinarySearch(f.Missed, line)
	return found
}

// Percent is the share of lines that were reached.
func (c *Coverage) Percent() float64 { return 100 * float64(c.Reached) / float64(max(c.Lines, 1)) }

func (c *Coverage) String() string {
	text := fmt.Sprintf("%d of %d lines of the reference (%.1f%%)", c.Reached, c.Lines, float64(int(c.Percent()*10))/10)
	if len(c.Omitted) > 0 {
		text += ", without " + printable.Line(strings.Join(c.Omitted, ", "))
	}
	return text
}

// Gap is the missed lines of one function, as "3-5, 9".
type Gap struct{ Function, Lines string }

// Gaps returns the missed lines by the innermost function that holds them.
func (f File) Gaps() []Gap {
	var gaps []Gap
	for i := 0; i < len(f.Missed); i++ {
		first, owner := f.Missed[i], f.owner(f.Missed[i])
		for i+1 < len(f.Missed) && f.Missed[i+1] == f.Missed[i]+1 && f.owner(f.Missed[i+1]) == owner {
			i++
		}
		lines := fmt.Sprint(first)
		if f.Missed[i] > first {
			lines += fmt.Sprint("-", f.Missed[i])
		}
		if n := len(gaps) - 1; n >= 0 && gaps[n].Function == owner {
			gaps[n].Lines += ", " + lines
		} else {
			gaps = append(gaps, Gap{owner, lines})
		}
	}
	return gaps
}

func (f File) owner(line int) string {
	best := side.Extent{Name: "<module>"}
	for _, function := range f.Functions {
		if function.First <= line && line <= function.Last && function.First >= best.First {
			best = function
		}
	}
	return best.Name
}

// SourceLine is one line of a File.
type SourceLine struct {
	Number int
	Text   string
	Missed bool
}

// Listing returns the source, line by line and escaped.
func (f File) Listing() []SourceLine {
	var lines []SourceLine
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.Source)
	for i, text := range strings.Split(printable.Lines(strings.TrimSuffix(source, "\n")), "\n") {
		lines = append(lines, SourceLine{i + 1, text, f.misses(i + 1)})
	}
	return lines
}
