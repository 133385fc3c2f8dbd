package report

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/diffrun/internal/printable"

	"golang.org/x/term"
)

// maxStderrLines is how much of a side's stderr a finding shows. report.json has more.
const maxStderrLines = 20

// The colours of a terminal.
const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
)

// Terminal prints a run for a person.
type Terminal struct {
	out    io.Writer
	live   bool // a progress line can be redrawn
	colour bool
	drawn  bool
}

// NewTerminal prints to out, in colour and with a progress line if that is a terminal that wants them.
func NewTerminal(out io.Writer) *Terminal {
	file, _ := out.(*os.File)
	tty := file != nil && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &Terminal{out: out, live: tty && os.Getenv("CI") == "", colour: tty && os.Getenv("NO_COLOR") == ""}
}

// Live reports whether Progress redraws one line. If not, each call adds a line.
func (t *Terminal) Live() bool { return t.live }

// Progress shows how far the run is.
func (t *Terminal) Progress(text string) {
	if !t.live {
		t.printf("%s\n", text)
		return
	}
	// Padding, not an escape sequence, wipes the last line: NO_COLOR users often want none at all.
	fmt.Fprintf(t.out, "\r%-78.78s\r", printable.Line(text))
	t.drawn = true
}

// Wipe removes the progress line.
func (t *Terminal) Wipe() { t.printf("") }

// News prints a line that stays.
func (t *Terminal) News(text string) { t.printf("%s\n", clip(text)) }

func (t *Terminal) printf(format string, args ...any) {
	if t.drawn {
		fmt.Fprintf(t.out, "%78s\r", "")
		t.drawn = false
	}
	fmt.Fprintf(t.out, format, args...)
}

func (t *Terminal) paint(colour, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// field prints a labelled text, if there is one, with its further lines below the first.
func (t *Terminal) field(label, text string) {
	if text != "" {
		t.printf("  %-7s %s\n", label, strings.ReplaceAll(text, "\n", "\n          "))
	}
}

// Report prints the findings, what was left out, and the closing line. Problems go to stderr.
func (t *Terminal) Report(r *Report, stderr io.Writer) {
	for i, f := range r.Findings {
		t.finding(f, i > 0 && f.Case != "" && f.Case == r.Findings[i-1].Case)
	}
	if len(r.Findings) > 0 {
		t.printf("\n")
	}
	t.printf("%s", r.toolText(true))
	for _, line := range r.reachLines() {
		t.printf("%s\n", printable.Line(line))
	}
	if len(r.NamesIn(Unlisted)) > 0 && r.Shard.Count == 1 && !r.Reference.Standin {
		t.printf("%s; `diffrun status` lists them\n", r.NamesSummary())
	}
	t.coverage(r.Coverage)
	t.notRun(r)
	for _, line := range r.NotComparedLines() {
		t.printf("%s\n", printable.Line(line))
	}
	for _, m := range r.Masks {
		t.printf("masked: %s %s, %d times: %s\n", m.Channel, printable.Line(m.Where), m.Hits, printable.Line(m.Reason))
	}
	for _, rule := range r.Rules {
		what := clip(rule.String())
		if rule.Stale {
			t.printf("%s %s. Its witness no longer differs in that way: delete the rule from %s (%s)\n",
				t.paint(red, "stale rule:"), what, rule.File, printable.Line(rule.Reason))
		} else {
			t.printf("accepted (%s): %s, in %s: %s\n", rule.Kind, what, plural(rule.Hits, "case"), printable.Line(rule.Reason))
		}
	}
	for _, line := range r.Baseline.Lines() {
		t.printf("%s\n", clip(line))
	}
	for _, note := range r.Notes {
		t.printf("note: %s\n", printable.Lines(note))
	}
	for _, problem := range r.Problems {
		t.Wipe()
		fmt.Fprintln(stderr, "diffrun:", printable.Lines(problem))
	}
	if r.Reference.Path != "" {
		t.printf("reference: %s\n", printable.Line(r.Reference.String()))
	}
	colour := map[int]string{ExitSame: green, ExitDiffers: red, ExitTrouble: yellow}[r.Exit()]
	t.printf("%s %s\n", t.paint(bold+";"+colour, r.Outcome()+":"), r.Summary())
}

func (t *Terminal) finding(f Finding, sameCase bool) {
	verdict := t.paint(bold+";"+red, strings.ToUpper(string(f.Verdict)))
	t.printf("\n%s %s, %s: %s (%s)\n", verdict, printable.Line(f.Suite), f.Channel, clip(f.Way), plural(f.Count, "case"))
	t.field("id", f.ID)
	if sameCase {
		t.field("input", "as above")
	} else {
		t.field("input", f.Input)
		t.field("from", printable.Line(f.Origin))
	}
	where := clip(f.Path)
	if f.Byte != nil {
		where = strings.TrimPrefix(fmt.Sprintf("%s, first difference at byte %d", where, *f.Byte), ", ")
	}
	t.field("where", where)
	t.field("after", clip(f.After))
	if f.Side == "" {
		t.field("ref", f.Ref)
		t.field("port", f.Port)
	} else {
		t.field("side", f.Side+" differs from itself")
		t.field("once", f.Ref)
		t.field("again", f.Port)
	}
	var diff strings.Builder
	for _, span := range f.Diff {
		switch span.Side {
		case "ref":
			diff.WriteString(t.paint(red, "[-"+span.Text+"-]"))
		case "port":
			diff.WriteString(t.paint(green, "{+"+span.Text+"+}"))
		default:
			diff.WriteString(span.Text)
		}
	}
	t.field("diff", diff.String())
	for _, echo := range f.Echoes {
		t.field("echo", clip(echo))
	}
	t.field("row", printable.Lines(f.Row))
	stderr := strings.Split(printable.Lines(f.Stderr), "\n")
	if len(stderr) > maxStderrLines { // A Go panic names its cause first, and a Python traceback last.
		stderr = slices.Concat(stderr[:maxStderrLines/2], []string{"…"}, stderr[len(stderr)-maxStderrLines/2:])
	}
	for i, line := range stderr {
		stderr[i] = clip(line)
	}
	t.field("stderr", strings.Join(stderr, "\n"))
	t.field("hint", printable.Line(f.Hint))
	t.field("note", f.Note)
	t.field("mask", printable.Lines(f.Mask))
	t.field("replay", printable.Line(f.Replay))
}

func (t *Terminal) coverage(c *Coverage) {
	if c == nil {
		return
	}
	for _, file := range c.Files {
		for _, gap := range file.Gaps() {
			t.printf("not reached: %s %s: %s\n", printable.Line(file.Path), printable.Line(gap.Function), gap.Lines)
		}
	}
	if len(c.ToolsNeverCalled) > 0 {
		t.printf("never called: %s\n", printable.Line(strings.Join(c.ToolsNeverCalled, ", ")))
	}
	t.printf("coverage: %s\n", c)
}

func (t *Terminal) notRun(r *Report) {
	for _, s := range r.Suites {
		for _, why := range slices.Sorted(maps.Keys(s.NotRunWhy)) {
			t.printf("%s %s, %s: %s\n", t.paint(yellow, "not run:"),
				printable.Line(s.Name), plural(s.NotRunWhy[why], "case"), printable.Line(why))
		}
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Outcome is the run's result in a word.
func (r *Report) Outcome() string {
	verdict := map[int]string{ExitSame: "PASS", ExitDiffers: "FAIL", ExitTrouble: "ERROR"}[r.Exit()]
	if r.Partial {
		verdict += " (partial: " + r.Stopped + ")"
	}
	return verdict
}

// Summary is the closing line after the Outcome.
func (r *Report) Summary() string {
	c := r.Totals
	text := fmt.Sprintf("%s (%d distinct), %d match, %d mismatch, %d accepted, %d unstable, %d not run; %s",
		plural(c.Cases, "case"), c.Distinct, c.Match, c.Mismatch, c.Accepted, c.Unstable, c.NotRun,
		plural(len(r.Findings), "finding"))
	if stale := r.StaleRules(); stale > 0 {
		text += ", " + plural(stale, "stale rule")
	}
	text += fmt.Sprint("; seed ", r.Seed)
	if r.LastSeed > r.Seed {
		text += fmt.Sprint("-", r.LastSeed)
	}
	if r.Shard.Count > 1 {
		text += fmt.Sprintf(", shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	return fmt.Sprintf("%s, digest %.12s, %.1f s", text, r.Digest, r.Seconds)
}

func (r Reference) String() string {
	text := r.Path
	if r.Standin {
		text += ", a stand-in and not the original"
	}
	if r.Python != "" {
		text += ", on Python " + r.Python
	}
	return text
}
