package acceptance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"taidiff/diffrun/internal/report"
)

// twinFaults gives, for each fault of testdata/twins/twin, the findings that it must end in, and no others.
var twinFaults = map[string][]string{
	"no-content":      {`^mismatch \S+ requests .*content: .* "error" \| "written"`}, // The emptied file is its echo.
	"cut-bytes":       {`^mismatch \S+ requests .*content: .*read_file`},
	"crlf":            {`^mismatch \S+ files workspace.*dos.*\\r\\n`},
	"empty-arguments": {`^mismatch \S+ requests .*function.arguments: missing \| "{}"`},
	"list-order":      {`^mismatch \S+ requests .*: line order \|`},
	"exit-code":       {`^mismatch \S+ exit .*\| 1 \| 2 \|.*"status": 500`},
	"tool-order":      {`^unstable \S+ requests .*tools: order \|`},
	"spacing":         {`^mismatch \S+ requests \S+: JSON white space \|`}, // Every request has this one.
}

func TestEachFaultOfATwinIsItsOwnFinding(t *testing.T) {
	t.Parallel()
	sets := map[string][]string{"none": nil}
	for fault := range twinFaults {
		sets[fault] = []string{fault}
		sets["all at once"] = append(sets["all at once"], fault)
	}
	for name, faults := range sets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var want []*regexp.Regexp
			for _, fault := range faults {
				for _, pattern := range twinFaults[fault] {
					want = append(want, regexp.MustCompile(pattern))
				}
			}
			found := replayTwins(t, faults)
			for _, pattern := range want {
				if !slices.ContainsFunc(found, pattern.MatchString) {
					t.Errorf("no finding matches %s", pattern)
				}
			}
			for _, f := range found {
				if !slices.ContainsFunc(want, func(pattern *regexp.Regexp) bool { return pattern.MatchString(f) }) {
					t.Errorf("unexpected: %s", f)
				}
			}
		})
	}
}

// replayTwins plays the twins' scripts, and describes the findings.
func replayTwins(t *testing.T, faults []string) (found []string) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/twins")))
	file := filepath.Join(dir, "diffrun.toml")
	text, err := os.ReadFile(file)
	must(t, err)
	project := strings.Replace(string(text), "FAULTS", strings.Join(faults, ","), 1)
	must(t, os.WriteFile(file, []byte(project), 0o644))
	out, code := shell(t, dir, "diffrun replay conversations")
	t.Log(out)
	if code != min(len(faults), 1) {
		t.Fatalf("exit code %d", code)
	}
	var r report.Report
	data, err := os.ReadFile(filepath.Join(dir, "out", "report.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &r))
	for _, f := range r.Findings {
		found = append(found, describe(f))
	}
	return found
}

// shell runs commands in a folder, and returns their output and exit code.
func shell(t *testing.T, dir, commands string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	cmd.Dir = dir
	cmd.Env = append(slices.Clone(environment), "HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
