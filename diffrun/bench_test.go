package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
)

const rounds = 5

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
func BenchmarkUnescape(b *testing.B) {
	const n = 300_000
	inputs := unescapeInputs(b, n)
	var rates, ratios []float64
	for range rounds {
		bare := number(b, python, "testdata/bench/bare.py", inputs)
		ours := rate(b, "run", "--only", "html.unescape", "--cases", strconv.Itoa(n))
		rates, ratios = append(rates, ours), append(ratios, ours/bare)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), "cases/s")
	b.ReportMetric(median(ratios), "of-bare-loop")
}
