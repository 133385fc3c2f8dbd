package report

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
)

const hostile = "</script></td><script>document.title='run'</script><img src=x>]]>```\n# | \x00\x1b[2J\xff\u202e"

// written returns the folder of a report in which every text that comes from a case or a side is hostile.
func written(t *testing.T) (*Report, string) {
	text := wire.Text([]byte(hostile))
	say := func(content string) wire.Value {
		return wire.Object{{Key: "messages", Value: wire.Array{wire.Object{{Key: "role", Value: text}, {Key: "content", Value: content}}}}}
	}
	r := New(1)
	r.Reference.Path = hostile
	r.Suites = []Suite{{Name: hostile, Counts: Counts{Cases: 3, Match: 1, Mismatch: 1, NotRun: 1}, NotRunWhy: map[string]int{hostile: 1}}}
	r.Findings = []Finding{{
		Suite: hostile, Channel: "result", Path: hostile, Place: hostile, Way: hostile, Count: 1, Verdict: "mismatch", Origin: hostile,
		Input: printable.Value(text, 500), Stderr: hostile, Mask: hostile, Replay: hostile, Timeline: Timeline(say(text), say("x")),
		Evidence: Explain(compare.Diff{Channel: "result", Ref: text, Port: "x"}, nil, nil),
	}}
	r.Rules = []Rule{{Suite: hostile, Kind: "todo", Reason: hostile, Stale: true}}
	r.Masks = []Mask{{Channel: "result", Where: hostile, Pattern: hostile, Reason: hostile}}
	r.Notes, r.Problems = []string{hostile}, []string{hostile}
	r.Coverage = &Coverage{ToolsNeverCalled: []string{hostile}}
	r.Coverage.Add(File{Path: hostile, Lines: 2, Missed: []int{1}, Source: hostile})
	r.Conclude(false, true)
	dir := t.TempDir()
	if err := r.Write(dir); err != nil {
		t.Fatal(err)
	}
	return r, dir
}

func TestCaseTextStaysText(t *testing.T) {
	r, dir := written(t)
	var terminal strings.Builder
	NewTerminal(&terminal).Report(r, &terminal)
	forms := map[string]string{"the terminal": terminal.String()}
	for _, name := range []string{"junit.xml", "summary.md", "report.html"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		forms[name] = string(data)
	}
	for name, text := range forms {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s has a raw control character or is not UTF-8", name)
		}
		if !strings.Contains(text, "u001b") {
			t.Errorf("%s does not show the escape character", name)
		}
	}
	if page := forms["report.html"]; strings.Contains(page, "<script") || strings.Contains(page, "<img") {
		t.Error("the page holds a case's markup")
	}
	fence := ""
	for line := range strings.Lines(forms["summary.md"]) {
		switch marks := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case fence == "" && len(marks) >= 3:
			fence = marks
		case fence != "" && len(marks) >= len(fence):
			fence = ""
		case fence == "" && strings.Contains(line, "<script"):
			t.Errorf("the summary holds a case's markup outside a code block: %s", line)
		}
	}
	var junit struct {
		Tests    int      `xml:"tests,attr"`
		Failures int      `xml:"failures,attr"`
		Errors   int      `xml:"errors,attr"`
		Texts    []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(forms["junit.xml"]), &junit); err != nil || junit.Tests != 5 || junit.Failures != 2 || junit.Errors != 1 ||
		!strings.Contains(junit.Texts[0], "</script>") {
		t.Errorf("junit.xml reads as %+v, %v", junit, err)
	}
}

func TestLongTextsAreClipped(t *testing.T) {
	long := "first" + strings.Repeat("é", 1<<20) + "last"
	r := New(1)
	r.Suites = []Suite{{Name: "s"}}
	r.Findings = []Finding{{Suite: "s", Path: long, Place: long, Way: long}}
	for _, name := range []string{"junit.xml", "summary.md", "report.html"} {
		data, err := renderers[name](r)
		if text := string(data); err != nil || len(text) > 10_000 || !utf8.ValidString(text) || !strings.Contains(text, "élast") {
			t.Errorf("%s has %d bytes, %v", name, len(text), err)
		}
	}
}

func TestPageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("TAIDIFF_LIVE") == "" {
		t.Skip("needs chromium on PATH")
	}
	_, dir := written(t)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, chromium, append(args, "file://"+filepath.Join(dir, "report.html"))...).Output()
	if err != nil {
		t.Fatal(err)
	}
	dom := string(out)
	for want, present := range map[string]bool{
		"<title>diffrun: FAIL</title>": true, "&lt;/script&gt;": true, `<tr class="first">`: true, `class="missed"`: true, "<del>": true,
		"<script": false, "<img": false,
	} {
		if strings.Contains(dom, want) != present {
			t.Errorf("%s in the page: want %v", want, present)
		}
	}
}

func TestADiffKeepsEscapesWhole(t *testing.T) {
	got := Explain(compare.Diff{Channel: "files", Ref: "line\r\n", Port: "line\n"}, nil, nil).Diff
	if want := []Span{{"", `"line`}, {"ref", `\r`}, {"", `\n"`}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDigestsAddInAnyOrder(t *testing.T) {
	a, b := Identity("s", []byte("1")), Identity("s", []byte("2"))
	var whole, first, second, other Digest
	whole.Count(a, "match")
	whole.Count(b, "match")
	first.Count(b, "match")
	second.Count(a, "match")
	other.Count(a, "match")
	other.Count(b, "mismatch")
	if first.Add(second); first != whole || other == whole {
		t.Errorf("whole %s, in parts %s, with another verdict %s", whole, first, other)
	}
}
