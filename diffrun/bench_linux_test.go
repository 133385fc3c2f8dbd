package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// peak is the most memory that one process has held.
type peak struct {
	program   string
	megabytes float64
}

// notePeaks records the peak so far of a process and of every one under it. One that has just ended keeps its last.
func notePeaks(peaks map[string]peak, pid string) {
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	var p peak
	_, figures, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscanf(string(status), "Name: %s", &p.program); err != nil {
		return
	}
	if _, err := fmt.Sscan(figures, &p.megabytes); err != nil {
		return
	}
	p.megabytes /= 1024
	peaks[pid] = p
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			notePeaks(peaks, child)
		}
	}
}

// unescapeCases returns the flags that select so many cases of one suite.
func unescapeCases(n int) []string {
	return []string{"--only", "html.unescape", "--cases", strconv.Itoa(n)}
}

// soak makes a run, and returns the seconds and, for each program, the sum of its processes' peaks in MB.
func soak(b *testing.B, args ...string) (seconds float64, megabytes map[string]float64) {
	cmd := exec.Command(filepath.Join(bin, "diffrun"), append([]string{"run", "--python", python}, args...)...)
	var out bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.TempDir(), &out, &out
	start, ended := time.Now(), make(chan error)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	go func() { ended <- cmd.Wait() }()
	peaks := map[string]peak{}
	for seconds == 0 {
		select {
		case <-time.After(100 * time.Millisecond):
			notePeaks(peaks, strconv.Itoa(cmd.Process.Pid))
		case err := <-ended:
			if seconds = time.Since(start).Seconds(); err != nil {
				b.Fatalf("%v\n%s", err, &out)
			}
		}
	}
	megabytes = map[string]float64{}
	for _, p := range peaks {
		megabytes[p.program] += p.megabytes
	}
	if megabytes["diffrun"] == 0 || megabytes["tai-worker"] == 0 {
		b.Fatalf("saw only %v, want the runner and its workers", megabytes)
	}
	return seconds, megabytes
}

// BenchmarkTenMillion sets ten million cases against one million. Memory is the sum of all processes' peaks; the
// program that grew most is reported too, so that a small one's leak cannot hide behind a large one.
func BenchmarkTenMillion(b *testing.B) {
	const n = 1_000_000
	compareSoaks(b, unescapeCases(n), unescapeCases(10*n))
}

// BenchmarkLongRecording sets a recording of three million cases against one of a tenth of that.
func BenchmarkLongRecording(b *testing.B) {
	const n = 300_000
	short, long := record(b, unescapeCases(n)...), record(b, unescapeCases(10*n)...)
	compareSoaks(b, []string{"--recorded", short}, []string{"--recorded", long})
}

func compareSoaks(b *testing.B, shortRun, longRun []string) {
	shortTime, short := soak(b, shortRun...)
	longTime, long := soak(b, longRun...)
	var shortSum, longSum, worst float64
	for program, megabytes := range short {
		if shortSum += megabytes; long[program] > 0 {
			worst = max(worst, long[program]/megabytes)
		}
	}
	for _, megabytes := range long {
		longSum += megabytes
	}
	b.Logf("MB in the short run: %v; in the long one: %v", short, long)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(longSum, "MB")
	b.ReportMetric(longSum/shortSum, "x-memory")
	b.ReportMetric(worst, "x-memory-of-worst-program")
	b.ReportMetric(longTime/shortTime, "x-time")
}
