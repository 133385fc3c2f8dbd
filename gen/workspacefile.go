package gen

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	leastLongText   = 20_000  // A long text has at least so many code points.
	defaultLongText = 110_000 // It has so many if no limit is known.
	maxLimitLines   = 5000    // A larger limit is not taken for a number of lines.
)

// file is one that a workspace starts with.
type file struct {
	content              string
	executable, readOnly bool
	linkTo               string // If it is set, the file is a link to one of this name, which no call names.
}

// No two of these differ only in case or normal form, which some file systems ignore.
var workspaceFiles = []string{
	"a.txt", "notes.md", "README", "Zebra.txt", "data.csv", ".hidden", "10.log", "9.log", "with space.txt",
	"é.txt", "日本語.md", "😀.txt", "ｚ.txt", "it's [1].txt", "src/main.py", "src/lib/deep.go", "src-old.txt",
	"docs/guide.md", "docs/ü/n.txt",
}

// aimedFiles names the file of each aim that has one.
var aimedFiles = map[aim]string{
	aimSuccess: "plain.txt", aimExecutable: "run.sh", aimCRLF: "dos.txt", aimLink: "link.txt", aimReadOnly: "locked.txt",
	aimLatin1: "latin1.txt", aimBinary: "blob.bin", aimEmpty: "empty.txt", aimLong: "long.txt",
}

// heading is a text that an aimed file holds exactly once.
func heading(name string) string { return "About " + name + " (v1.0)" }

// aimedFile returns the name of a file that meets an aim, and adds it to the workspace if it is new.
func (w *scriptState) aimedFile(s *source, at aim) string {
	name := aimedFiles[at]
	if name == "" {
		name = fmt.Sprintf("limit%d.txt", len(w.names))
	}
	if _, exists := w.files[name]; exists {
		return name
	}
	lines := s.text(func(s *source) string { return drawLines(s, 150, "\n") })
	f := file{content: heading(name) + "\n" + lines}
	switch at {
	case aimExecutable:
		f = file{content: "#!/bin/sh\n# " + heading(name) + "\necho " + pick(s, vocabulary) + "\n", executable: true}
	case aimCRLF:
		f.content = strings.ReplaceAll(f.content, "\n", "\r\n")
	case aimLink:
		f.linkTo = "target.txt"
	case aimReadOnly:
		f.readOnly = true
	case aimLatin1:
		f.content = heading(name) + "\ncaf\xe9 na\xefve \xa9 2024\n"
	case aimBinary:
		f.content = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xfe" + s.text(drawBytes)
	case aimEmpty:
		f.content = ""
	case aimLong:
		f.content = wideText(s, f.content, w.beyondLimits())
	case aimLimit:
		f.content = w.textAtLimit(s)
	}
	w.add(name, f)
	return name
}

// beyondLimits returns a length that every known limit cuts.
func (w *scriptState) beyondLimits() int {
	if len(w.limits) == 0 {
		return defaultLongText
	}
	return max(leastLongText, slices.Max(w.limits)*11/10)
}

// nearLimit returns a length at a limit, or one that passes it only if wide characters are counted in bytes.
func (w *scriptState) nearLimit(s *source) int {
	limits := w.limits
	if len(limits) == 0 {
		limits = []int{1000, 2000, 4000, 8000, 10_000}
	}
	limit := pick(s, limits)
	return pick(s, []int{limit, limit, limit + 1, limit + 1, limit - 1, limit * 3 / 4})
}

func (w *scriptState) textAtLimit(s *source) string {
	n := w.nearLimit(s)
	if n <= maxLimitLines && s.oneIn(3) {
		return strings.Repeat(pick(s, foreignWords)+"\n", n)
	}
	return wideText(s, "", n)
}

// wideText returns n code points that begin with head and are mostly not ASCII. One line is long and the others are
// short, so that a regular expression that backtracks within a line stays quick.
func wideText(s *source, head string, n int) string {
	var b strings.Builder
	b.WriteString(head + stretch(s.of("é", "日本", "aé日😀"), 2500) + "\n")
	line := stretch(pick(s, foreignWords)+" é日本語😀", 30)
	for number := range n / 30 {
		fmt.Fprintln(&b, number, line)
	}
	return wire.String(wire.Runes(b.String())[:n])
}

func drawLines(s *source, size int, end string) string {
	return s.fillAtLeast(size, func(s *source) string {
		line := strings.ReplaceAll(s.fill(s.below(60), prosePiece), "\n", " ")
		return s.maybe(5, "\t", "    ") + line + s.maybe(6, specialTexts...) + s.maybe(8, oddPiece(s)) + end
	})
}

func drawFile(s *source) string {
	size := s.between(20, 400)
	end := s.of("\n", "\n", "\r\n")
	switch s.below(16) {
	case 0:
		return ""
	case 1:
		return drawBytes(s)
	case 2:
		return plainText.within(s, unbounded)
	case 3:
		size = s.between(3000, pick(s, []int{9000, 9000, 120_000}))
	case 4:
		return s.fill(s.between(200, 6000), func(s *source) string { return pick(s, foreignWords) })
	}
	if s.shrinkable {
		size = min(size, maxFlatText)
	}
	text := drawLines(s, size, end)
	if s.oneIn(8) {
		head, tail := s.cut(text)
		text = head + badUTF8(s) + tail
	}
	return s.maybe(16, "\ufeff") + strings.TrimSuffix(text, s.maybe(4, end))
}
