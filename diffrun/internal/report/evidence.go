package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/sergi/go-diff/diffmatchpatch"
	"github.com/tidwall/gjson"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
)

// The bytes shown on either side of a difference. go-diff and go-cmp see no more, as their cost is unbounded.
const (
	before = 50
	after  = 110
)

// Evidence shows a difference to a person. All of it is escaped, and safe to print.
type Evidence struct {
	// Byte is the offset of the first differing byte: in the two strings, or else in the two values as JSON.
	Byte *int   `json:"byte,omitempty"`
	Ref  string `json:"ref"`
	Port string `json:"port"`
	Diff []Span `json:"diff,omitempty"`
	Row  string `json:"row,omitempty"`
}

// Span is a stretch of a diff.
type Span struct {
	Side string `json:"side,omitempty"` // "ref" or "port", if only that one has the text
	Text string `json:"text"`
}

// Explain returns the evidence for a difference. The whole answers give the row that it lies in.
func Explain(d compare.Diff, ref, port wire.Value) Evidence {
	a, textA := d.Ref.(string)
	b, textB := d.Port.(string)
	if d.Channel.Failure() {
		return Evidence{Ref: printable.Line(a), Port: printable.Line(b)}
	}
	atA, atB, escape := d.RefByte, d.PortByte, quoted
	if !textA || !textB {
		a, b, escape = shown(d.Ref), shown(d.Port), printable.Line
		for atA = 0; atA < len(a) && atA < len(b) && a[atA] == b[atA]; {
			atA++
		}
		atB = atA
	}
	e := Evidence{Byte: &atA, Ref: window(a, atA, escape), Port: window(b, atB, escape)}
	e.Diff = spans(e.Ref, e.Port)
	if d.Channel == cases.Rows || d.Channel == cases.Audit {
		e.Row = rowDiff(d, ref, port)
	}
	return e
}

var escapeSequence = regexp.MustCompile(`\\(u[0-9a-f]{4}|U[0-9a-f]{8}|.)`)

// spans diffs two escaped texts. Each escape passes through go-diff as one private-use character, which an escaped
// text cannot hold, so that none is cut in two.
func spans(ref, port string) []Span {
	var pairs []string
	pack := func(escape string) string {
		i := slices.Index(pairs, escape)
		if i < 0 {
			i, pairs = len(pairs)+1, append(pairs, string(rune(0xE000+len(pairs))), escape)
		}
		return pairs[i-1]
	}
	ref, port = escapeSequence.ReplaceAllStringFunc(ref, pack), escapeSequence.ReplaceAllStringFunc(port, pack)
	unpack, differ := strings.NewReplacer(pairs...), diffmatchpatch.New()
	differ.DiffTimeout = 0 // A time limit would make the output depend on the machine's load.
	sides := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "ref", diffmatchpatch.DiffInsert: "port"}
	var out []Span
	for _, part := range differ.DiffCleanupSemantic(differ.DiffMain(ref, port, false)) {
		out = append(out, Span{sides[part.Type], unpack.Replace(part.Text)})
	}
	return out
}

func shown(v wire.Value) string {
	if wire.Equal(v, compare.Absent) {
		return "(absent)"
	}
	return string(wire.Indent(v, 0))
}

func quoted(s string) string {
	return `"` + printable.Line(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s)) + `"`
}

func window(s string, at int, escape func(string) string) string {
	from, to := max(0, min(at, len(s))-before), min(len(s), at+after)
	for from > 0 && !utf8.RuneStart(s[from]) {
		from--
	}
	for to < len(s) && !utf8.RuneStart(s[to]) {
		to++
	}
	out := escape(s[from:to])
	if from > 0 {
		out = "…" + out
	}
	if to < len(s) {
		out += "…"
	}
	return out
}

// lineBytes bounds a text that a side chose, such as a key in a path, where people read it. report.json has it whole.
const lineBytes = 500

// clip is printable.Line for a text of any length. It keeps both ends.
func clip(s string) string {
	s = printable.Line(s)
	if len(s) <= lineBytes {
		return s
	}
	return strings.ToValidUTF8(s[:lineBytes/2]+"…"+s[len(s)-lineBytes/2:], "")
}

// rowDiff shows the first row that differs in the table that d lies in.
func rowDiff(d compare.Diff, ref, port wire.Value) string {
	tables := func(answer wire.Value) wire.Object {
		channels, _ := answer.(wire.Object)
		o, _ := channels.Get(string(d.Channel)).(wire.Object)
		return o
	}
	for _, table := range tables(ref) {
		rest, found := strings.CutPrefix(d.Path+".", gjson.Escape(table.Key)+".")
		if !found {
			continue
		}
		first := 0
		_, _ = fmt.Sscanf(rest, "%d", &first) // With no index in the path, the search starts at the top.
		a, _ := table.Value.(wire.Array)
		b, _ := tables(port).Get(table.Key).(wire.Array)
		for i := first; i < max(len(a), len(b)); i++ {
			if diff := cmp.Diff(flat(a, i), flat(b, i)); diff != "" {
				return strings.TrimRight(strings.ReplaceAll(diff, "\u00a0", " "), "\n")
			}
		}
	}
	return ""
}

func flat(rows wire.Array, i int) map[string]string {
	if i >= len(rows) {
		return nil
	}
	row, _ := rows[i].(wire.Object)
	out := map[string]string{}
	for _, m := range row {
		out[printable.Line(m.Key)] = printable.Value(m.Value, before+after)
	}
	return out
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellLine returns a command line that a POSIX shell reads back as argv.
func shellLine(argv []string) string {
	var words []string
	for _, arg := range argv {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}
