// Package textwrap is Python's textwrap module. Widths count code points.
//
// # Example
//
//	fmt.Println(textwrap.Shorten("one  two three four", 14))
//	item := textwrap.Wrapper{InitialIndent: "* ", SubsequentIndent: "> "}
//	lines, err := item.Wrap("a well-known word", 10)
//	fmt.Printf("%q %v\n", lines, err)
//	// Output:
//	// one two [...] <nil>
//	// ["* a well-" "> known" "> word"] <nil>
package textwrap

import (
	"cmp"
	"slices"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// Wrapper holds the options of textwrap.TextWrapper, but for width and fix_sentence_endings. Its zero value has
// Python's defaults.
type Wrapper struct {
	InitialIndent    string
	SubsequentIndent string
	KeepTabs         bool    // expand_tabs=False
	TabSize          *int    // nil is 8
	KeepWhitespace   bool    // replace_whitespace=False
	KeepEdgeSpace    bool    // drop_whitespace=False
	KeepLongWords    bool    // break_long_words=False
	KeepHyphenated   bool    // break_on_hyphens=False
	MaxLines         *int    // nil sets no limit
	Placeholder      *string // ends a text that was cut; nil is " [...]"
}

// Wrap is textwrap.wrap(text, width).
func Wrap(text string, width int) ([]string, error) { return Wrapper{}.Wrap(text, width) }

// Fill is textwrap.fill(text, width).
func Fill(text string, width int) (string, error) { return Wrapper{}.Fill(text, width) }

// Shorten is textwrap.shorten(text, width).
func Shorten(text string, width int) (string, error) { return Wrapper{}.Shorten(text, width) }

// Fill is textwrap.fill(text, width, ...).
func (w Wrapper) Fill(text string, width int) (string, error) {
	lines, err := w.Wrap(text, width)
	return strings.Join(lines, "\n"), err
}

// Shorten is textwrap.shorten(text, width, ...).
func (w Wrapper) Shorten(text string, width int) (string, error) {
	w.MaxLines = new(1)
	return w.Fill(strings.Join(py.Fields(text), " "), width)
}

// Wrap is textwrap.wrap(text, width, ...). If an indent leaves no room at all, Python may never return; that is a
// ValueError here.
func (w Wrapper) Wrap(text string, width int) ([]string, error) {
	if err := w.check(width); err != nil {
		return nil, err
	}
	var lines []string
	for rest := w.chunks(text); len(rest) > 0; {
		indent := w.indent(len(lines))
		room := width - py.Len(indent)
		if !w.KeepEdgeSpace && len(lines) > 0 && rest[0].blank() {
			rest = rest[1:]
		}
		if room < 0 && len(rest) > 0 && len(rest[0]) == 0 && (w.MaxLines == nil || !w.KeepEdgeSpace) {
			return nil, py.Errorf("ValueError", "the indent %s is wider than the width %d", py.Repr(indent), width)
		}
		var line []chunk
		line, rest = w.takeLine(rest, room)
		if len(line) == 0 {
			continue
		}
		if w.mustCut(len(lines)+1, line, rest, room) {
			return w.cut(lines, line, width), nil
		}
		lines = append(lines, indent+joined(line))
	}
	return lines, nil
}

func (w Wrapper) tabSize() int { return *cmp.Or(w.TabSize, new(8)) }

func (w Wrapper) placeholder() string { return *cmp.Or(w.Placeholder, new(" [...]")) }

// indent is that of the line with this index.
func (w Wrapper) indent(line int) string {
	if line > 0 {
		return w.SubsequentIndent
	}
	return w.InitialIndent
}

func (w Wrapper) check(width int) error {
	if width <= 0 {
		return py.Errorf("ValueError", "invalid width %d (must be > 0)", width)
	}
	if w.MaxLines != nil && py.Len(w.indent(*w.MaxLines-1)+py.LStrip(w.placeholder())) > width {
		return py.Errorf("ValueError", "placeholder too large for max width")
	}
	return nil
}

// takeLine takes the chunks that fit, and then the start of one that no line could hold.
func (w Wrapper) takeLine(chunks []chunk, room int) (line, rest []chunk) {
	count, used := 0, 0
	for count < len(chunks) && used+len(chunks[count]) <= room {
		used += len(chunks[count])
		count++
	}
	line, rest = slices.Clone(chunks[:count]), chunks[count:]
	if len(rest) > 0 && len(rest[0]) > room {
		free := room - used
		if room < 1 {
			free = 1
		}
		switch {
		case w.KeepLongWords && count == 0:
			line, rest = append(line, rest[0]), rest[1:]
		case !w.KeepLongWords && (free > 0 || !cpython.WrapDropsSpaceBeforeLongWord.Made()):
			end := w.breakPoint(rest[0], free)
			line, rest[0] = append(line, rest[0][:end]), rest[0][end:]
		}
	}
	if last := len(line) - 1; !w.KeepEdgeSpace && last >= 0 && line[last].blank() {
		line = line[:last]
	}
	return line, rest
}

// breakPoint is after the last hyphen that fits and follows something else, or else after all that fits.
func (w Wrapper) breakPoint(word chunk, free int) int {
	if len(word) <= free {
		return len(word)
	}
	firstOther := slices.IndexFunc(word[:free], func(r rune) bool { return r != '-' })
	for i := free - 1; !w.KeepHyphenated && firstOther >= 0 && i > firstOther; i-- {
		if word[i] == '-' {
			return i + 1
		}
	}
	return free
}

// mustCut reports whether the line with this number is the last allowed, and yet cannot end the text.
func (w Wrapper) mustCut(number int, line, rest []chunk, room int) bool {
	if w.MaxLines == nil || number < *w.MaxLines {
		return false
	}
	ends := len(rest) == 0 || len(rest) == 1 && !w.KeepEdgeSpace && rest[0].blank()
	return !ends || length(line) > room
}

// cut puts the placeholder after the last word of line that leaves room for it, or else after the line before, or
// else on a line of its own.
func (w Wrapper) cut(lines []string, line []chunk, width int) []string {
	indent, placeholder := w.indent(len(lines)), w.placeholder()
	free := width - py.Len(indent+placeholder) - length(line)
	for i, last := range slices.Backward(line) {
		if free >= 0 && !last.blank() {
			return append(lines, indent+joined(line[:i+1])+placeholder)
		}
		free += len(last)
	}
	if last := len(lines) - 1; last >= 0 {
		if longer := py.RStrip(lines[last]) + placeholder; py.Len(longer) <= width {
			return append(lines[:last], longer)
		}
	}
	return append(lines, indent+py.LStrip(placeholder))
}

func length(line []chunk) int {
	n := 0
	for _, c := range line {
		n += len(c)
	}
	return n
}

func joined(line []chunk) string { return slices.Concat(line...).String() }
