// Package porttest runs recorded and saved cases against Go functions, as subtests in the test's own process.
// It needs no Python, and -run, -cover, -race and a debugger work as in any test:
//
//	func TestPort(t *testing.T) {
//		porttest.Run(t, "../diffrun.toml", "../testdata/recorded", worker.Worker{Functions: functions})
//	}
//
// `diffrun record` makes the recording. A subtest is named SUITE/saved-FILE, SUITE/listed-N or SUITE/seed-S-N.
//
// An answer that equals the recorded one passes. Any other is judged by the program diffrun, with the project's
// comparison, masks and accept rules. So diffrun must be on PATH if the project relies on one of those,
// or if its files have changed since the recording.
//
// Conversations need whole programs, and the files of a call need a process of their own. Such cases are skipped,
// and `diffrun run --recorded` compares them.
package porttest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"taidiff/port/py"
	"taidiff/port/py/porttest/recorded"
	"taidiff/port/py/worker"
)

// maxFailures is the number of failing cases after which the rest of a suite is left out.
const maxFailures = 10

// Run compares a worker's functions with the recording in a folder, and with the project's saved cases.
// It changes the current folder, os.Stdout and the version of package py, so the test must not be parallel.
func Run(t *testing.T, projectFile, recording string, w worker.Worker) {
	t.Helper()
	r, err := open(projectFile, recording)
	if err != nil {
		t.Fatal(err)
	}
	defer r.judge.close()
	if err := r.checkFresh(filepath.Dir(r.judge.projectFile)); err != nil {
		t.Fatal(err)
	}
	r.worker = w
	r.printed, err = os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.printed.Close()
	for _, s := range r.index.Suites {
		t.Run(s.Name, func(t *testing.T) { r.runSuite(t, s) })
	}
	if r.begun > 0 && r.compared == 0 {
		t.Error("nothing was compared, as every case was skipped; -v shows why")
	}
}

// runner is the state of one Run.
type runner struct {
	index    *recorded.Index
	worker   worker.Worker
	judge    *judge
	saved    map[string][]testCase // by suite
	hasRules bool
	printed  *os.File // takes the place of os.Stdout in a call

	begun, compared int
}

// testCase is one subtest.
type testCase struct {
	recorded.Line
	name string
	// A saved case must go on running. A listed one may be the witness of an accept rule.
	isSaved, isListed bool
}

func open(projectFile, recording string) (*runner, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for _, path := range []*string{&projectFile, &recording} {
		if !filepath.IsAbs(*path) {
			*path = filepath.Join(here, *path)
		}
	}
	index, err := recorded.Open(recording)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(projectFile)
	_, errProject := os.Stat(projectFile)
	if err := cmp.Or(errProject, index.CheckSources(dir), py.SetVersion(cmp.Or(index.Python, "3.11"))); err != nil {
		return nil, err
	}
	r := &runner{index: index, judge: &judge{projectFile: projectFile, recording: recording}}
	rules := filepath.Join(dir, index.Rules)
	_, err = os.Stat(rules)
	r.hasRules = err == nil
	var seen []string
	r.saved, seen, err = loadSaved(filepath.Join(dir, index.Seeds))
	if err != nil {
		return nil, err
	}
	for name := range r.saved {
		if index.Only == nil && !slices.ContainsFunc(index.Suites, func(s *recorded.Suite) bool { return s.Name == name }) {
			return nil, fmt.Errorf("%s has saved cases, but is not in the recording; record again", name)
		}
	}

	seen = append(seen, filepath.Join(recording, recorded.IndexName))
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(index.Sources)), maps.Keys(index.Project)) {
		seen = append(seen, filepath.Join(dir, name))
	}
	for _, s := range index.Suites {
		seen = append(seen, filepath.Join(recording, s.File))
	}
	dependOn(here, seen)
	return r, nil
}

// checkFresh asks diffrun whether the recording still holds, if the project has changed since it was made.
func (r *runner) checkFresh(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(r.index.Project)) {
		if recorded.FileHash(filepath.Join(dir, name)) == r.index.Project[name] {
			continue
		}
		verdict, err := r.judge.ask(recorded.Question{})
		if err != nil {
			return fmt.Errorf("%s has changed since the recording, and only diffrun can tell if that matters: %w", name, err)
		}
		if verdict.Failure != "" {
			return errors.New(verdict.Failure)
		}
		break
	}
	return nil
}

// dependOn keeps `go test` from reusing a passed result once one of some files has changed.
// Go watches only the paths that begin with the module's folder, so each is spelt as a way from the test's folder.
func dependOn(here string, paths []string) {
	for _, path := range paths {
		way, _ := filepath.Rel(here, path) // Both are absolute.
		_, _ = os.Stat(here + string(filepath.Separator) + way)
	}
}

func (r *runner) runSuite(t *testing.T, s *recorded.Suite) {
	if s.Kind == "conversation" || s.HasFiles {
		r.begun++
		t.Skip("its cases need files or whole programs; `diffrun run --recorded` compares them")
	}
	t.Chdir(t.TempDir())
	failures := 0
	for c, err := range r.cases(s) {
		if err != nil {
			t.Fatal(err)
		}
		if !t.Run(c.name, func(t *testing.T) { r.runCase(t, s, c) }) {
			failures++
		}
		if failures == maxFailures {
			t.Fatalf("stopped after %d failures; `diffrun run` groups them by cause", failures)
		}
	}
}

func (r *runner) runCase(t *testing.T, s *recorded.Suite, c testCase) {
	r.begun++
	if c.Answer == nil {
		t.Fatal("the saved case has no whole answer of the reference, and is not in the recording; record again")
	}
	want, remarks := readAnswer(c.Line)
	if remarks.Refusal != nil {
		t.Skip("the reference gave no answer:", remarks.Refusal.What)
	}
	if want == nil {
		t.Skip("the answer holds a path of the run; `diffrun run --recorded` compares it")
	}
	got, err := r.call(s, c.Input)
	if err != nil {
		t.Fatal(err)
	}
	if got.isUnbound() && (c.isSaved || r.index.Complete) {
		t.Fatal("not ported, though this case must run")
	}
	if got.isUnbound() {
		t.Skip("not ported yet")
	}
	r.compared++

	wantsFiles := dropFiles(want)
	if got.leftFiles && !wantsFiles && !slices.Contains(s.Off, "files") && !slices.Contains(remarks.Unobserved, "files") {
		t.Errorf("input %s\nthe port left files in its folder, and the reference left none", c.Input)
	}
	if remarks.Fault != nil || !equal(want, got.answer) || c.isListed && r.hasRules {
		r.askJudge(t, s, c, got)
	}
	if wantsFiles {
		t.Skip("the files that the call leaves were not compared; `diffrun run --recorded` compares them")
	}
}

func (r *runner) askJudge(t *testing.T, s *recorded.Suite, c testCase, got reply) {
	verdict, err := r.judge.ask(recorded.Question{
		Suite: s.Name, Case: c.Line, Reply: got.line, Printed: got.printed, Panic: got.panic,
	})
	if err != nil {
		const format = "\ninput %s\nref   %.2000s\nport  %.2000s%s\nthe project's comparison and rules could not be applied: %v"
		t.Fatalf(format, c.Input, c.Answer, got.line, got.panic, err)
	}
	for _, reason := range verdict.Accepted {
		t.Log("accepted:", reason)
	}
	if verdict.Failure != "" {
		t.Error(verdict.Failure + "\n" + got.panic)
	}
}
