package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
	"taidiff/diffrun/internal/project"
)

const rounds = 3

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// unescapeInputs writes the inputs that seed 1 gives the bundled html.unescape suite, one a line.
func unescapeInputs(b *testing.B, n int) string {
	p, err := project.Load("../cases/diffrun.toml")
	if err != nil {
		b.Fatal(err)
	}
	calls, err := p.Function("html.unescape").Generator().Compile()
	if err != nil {
		b.Fatal(err)
	}
	var lines bytes.Buffer
	for i := range n {
		args, _ := calls.Case(1, i)
		lines.Write(append(wire.Encode(args[0]), '\n'))
	}
	path := filepath.Join(b.TempDir(), "inputs.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o644); err != nil {
		b.Fatal(err)
	}
	return path
}

// number runs a program that prints one.
func number(b *testing.B, argv ...string) float64 {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return n
}

// rate runs the bundled pair, and returns its cases a second, the start of the workers included.
func rate(b *testing.B, args ...string) float64 {
	code, out, report := diffrun(b, b.TempDir(), args...)
	if code != 0 {
		b.Fatal(out)
	}
	return report.Get("totals.cases").Float() / report.Get("seconds").Float()
}

// BenchmarkUnescape sets a whole run against a Python loop that only calls html.unescape on the same inputs.
// It does so with the reference live, and with its answers from a recording.
func BenchmarkUnescape(b *testing.B) {
	const n = 1_000_000
	inputs := unescapeInputs(b, n)
	recording := record(b, "--only", "html.unescape", "--cases", strconv.Itoa(n))
	var rates, ratios, recorded []float64
	for range rounds {
		bare := number(b, python, "testdata/bench/bare.py", inputs)
		recorded = append(recorded, rate(b, "run", "--recorded", recording)/bare)
		ours := rate(b, "run", "--only", "html.unescape", "--cases", strconv.Itoa(n))
		rates, ratios = append(rates, ours), append(ratios, ours/bare)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), "cases/s")
	b.ReportMetric(median(ratios), "of-bare-loop")
	b.ReportMetric(median(recorded), "recorded-of-bare-loop")
}

// record returns the folder of a new recording of the bundled pair.
func record(b *testing.B, args ...string) string {
	dir := b.TempDir()
	if code, out, _ := diffrun(b, dir, append([]string{"record", "--to", "recorded"}, args...)...); code != 0 {
		b.Fatal(out)
	}
	return filepath.Join(dir, "recorded")
}

// BenchmarkRecordedPair sets the bundled pair from a recording against the same cases live.
func BenchmarkRecordedPair(b *testing.B) {
	recording := record(b)
	ratio := rate(b, "run", "--recorded", recording) / rate(b, "run")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "x-live")
}

// BenchmarkHypothesis sets a run against Hypothesis driving the same Go worker, both on about 100 characters.
func BenchmarkHypothesis(b *testing.B) {
	interpreter := os.Getenv("TAIDIFF_HYPOTHESIS_PYTHON")
	if interpreter == "" {
		b.Skip("needs TAIDIFF_HYPOTHESIS_PYTHON, which `make bench` sets")
	}
	var rates, ratios []float64
	for range rounds {
		theirs := number(b, interpreter, "-B", "testdata/bench/with_hypothesis.py", filepath.Join(bin, "tai-worker"))
		ours := rate(b, "run", "--only", "html.unescape", "--cases", "500000")
		rates, ratios = append(rates, theirs), append(ratios, ours/theirs)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), "hypothesis-cases/s")
	b.ReportMetric(median(ratios), "x-hypothesis")
}

// BenchmarkConversations sets warm workers against a fresh Python and a fresh Go process for each conversation, one at
// a time. Both get the same scripts: those that a plain command can run.
func BenchmarkConversations(b *testing.B) {
	dir := b.TempDir()
	scripts, err := cases.LoadAll("../cases/conversations")
	if err != nil {
		b.Fatal(err)
	}
	var paths []string
	for _, c := range scripts {
		s := c.Script
		_, prompt := s.Turns[0].(string)
		waits := slices.ContainsFunc(s.Replies, func(r cases.Reply) bool { return r.Text == "" && r.Calls == nil || r.Lane != "" })
		if len(s.Turns) == 1 && prompt && !waits && s.Needs == nil && s.Options == nil && s.Env == nil && s.Approve == nil && s.Answers == nil {
			s.Expect = nil // A command has no message list to expect anything of.
			paths = append(paths, filepath.Join(dir, fmt.Sprint(len(paths), ".json")))
			if err := os.WriteFile(paths[len(paths)-1], wire.Encode(s.Value()), 0o644); err != nil {
				b.Fatal(err)
			}
		}
	}
	standin, _ := filepath.Abs("../oracle/tai.py")
	fresh := filepath.Join(b.TempDir(), "fresh.toml")
	// The baseline keeps its bytecode, and skips the rows, in which a real clock would differ.
	text := fmt.Sprintf(`reference = { command = ["{python}", %q, "--yes", "--", "{prompt}"], env = { PYTHONDONTWRITEBYTECODE = "", PYTHONPYCACHEPREFIX = "{project}/cache" } }
port.command = ["{bin}/tai", "--yes", "--", "{prompt}"]
conversation.off = ["requests", "rows", "audit", "files", "stdout", "exit"]`, standin)
	if err := os.WriteFile(fresh, []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
	var rates, ratios, alone []float64
	for range rounds {
		slow := rate(b, "replay", dir, "--project", fresh, "--jobs", "1")
		ours := rate(b, "replay", dir)
		rates, ratios, alone = append(rates, ours), append(ratios, ours/slow), append(alone, rate(b, "replay", dir, "--jobs", "1")/slow)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(paths)), "scripts")
	b.ReportMetric(median(rates), "conversations/s")
	b.ReportMetric(median(ratios), "x-fresh")
	b.ReportMetric(median(alone), "x-fresh-on-one-job")
}

// measure runs a program, and returns its seconds and the peak memory in MB of the largest process under it.
// A small launcher stands between, because a child starts with its parent's peak.
func measure(b *testing.B, env []string, argv ...string) (seconds, megabytes float64) {
	script, _ := filepath.Abs("testdata/bench/measure.py")
	cmd := exec.Command(python, append([]string{"-I", "-S", script}, argv...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = b.TempDir(), env, os.Stderr
	out, err := cmd.Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &seconds, &megabytes)
	}
	if err != nil {
		b.Fatal(err)
	}
	return seconds, megabytes
}

// BenchmarkAgents sets the port against the stand-in, as programs: to print their help, and for a turn with three
// tool calls and a new vault.
func BenchmarkAgents(b *testing.B) {
	server, err := model.Listen()
	if err != nil {
		b.Fatal(err)
	}
	defer server.Close()
	script, err := cases.LoadScript("testdata/bench/turn.toml")
	if err != nil {
		b.Fatal(err)
	}
	standin, _ := filepath.Abs("../oracle/tai.py")
	cache := b.TempDir()
	for name, argv := range map[string][]string{"standin": {python, standin}, "port": {filepath.Join(bin, "tai")}} {
		var starts, turns, peaks []float64
		for range 21 {
			env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir(), "PYTHONPYCACHEPREFIX=" + cache, "OPENAI_BASE_URL=" + server.URL() + "/v1"}
			start, _ := measure(b, env, append(argv, "--help")...)
			session := server.Serve(script)
			turn, peak := measure(b, env, append(argv, "--yes", "go")...)
			if problems := session.Finish().Problems; len(problems) > 0 {
				b.Fatal(problems)
			}
			starts, turns, peaks = append(starts, start*1000), append(turns, turn*1000), append(peaks, peak)
		}
		b.ReportMetric(median(starts), name+"-start-ms")
		b.ReportMetric(median(turns), name+"-turn-ms")
		b.ReportMetric(median(peaks), name+"-MB")
	}
	b.ReportMetric(0, "ns/op")
}
