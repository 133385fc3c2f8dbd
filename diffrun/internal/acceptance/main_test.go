package acceptance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"taidiff/diffrun/internal/report"
)

var (
	checkout string
	// environment holds the developer's Go settings and PATH, with the installed programs first.
	environment []string
)

func TestMain(m *testing.M) {
	code, err := installAndRun(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// installAndRun runs the tests with the programs installed in a folder whose name has a space and an accent.
func installAndRun(m *testing.M) (code int, err error) {
	checkout, err = filepath.Abs("../../..")
	if err != nil {
		return 0, err
	}
	prefix, err := os.MkdirTemp("", "prefix é ")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(prefix)) }()
	bin := filepath.Join(prefix, "bin")
	if err := installPrograms(bin); err != nil {
		return 0, err
	}
	if err := installPython(bin); err != nil {
		return 0, err
	}
	environment, err = testEnvironment(bin)
	if err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func installPrograms(bin string) error {
	build := exec.Command("go", "build", "-o", bin+"/",
		"taidiff/diffrun", "taidiff/port/cmd/tai-worker", "./testdata/twins/twin")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// installPython makes python3 start the real interpreter, because a version manager's shim would not work with a
// test's HOME.
func installPython(bin string) error {
	const printPath = "import shlex, sys; print(shlex.quote(sys.executable), end='')"
	python, err := exec.Command(cmp.Or(os.Getenv("PYTHON"), "python3"), "-c", printPath).Output()
	if err != nil {
		return fmt.Errorf("python: %w", err)
	}
	return os.WriteFile(filepath.Join(bin, "python3"), fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", python), 0o755)
}

func testEnvironment(bin string) ([]string, error) {
	out, err := exec.Command("go", "env", "-json",
		"GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOENV").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	var settings map[string]string
	if err := json.Unmarshal(out, &settings); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	path := bin + ":" + filepath.Join(settings["GOROOT"], "bin") + ":" + os.Getenv("PATH")
	env := []string{"PATH=" + path, "CHECKOUT=" + checkout}
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	return env, nil
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"report":  showReport,
			"copy":    copyFolder,
			"replace": replace,
			"append":  appendFile,
		},
	})
}

// exits CODE PROGRAM ARG... is exec for a program that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	code := 0
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// report prints a line for each suite and each finding of out/report.json.
func showReport(ts *testscript.TestScript, _ bool, _ []string) {
	var r report.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("out/report.json")), &r))
	for _, s := range r.Suites {
		fmt.Fprintf(ts.Stdout(), "suite %s: match=%d mismatch=%d accepted=%d unstable=%d not_run=%d copied=%t\n",
			s.Name, s.Match, s.Mismatch, s.Accepted, s.Unstable, s.NotRun, s.Copied)
	}
	for _, f := range r.Findings {
		fmt.Fprintf(ts.Stdout(), "finding %s\n", describe(f))
	}
}

func describe(f report.Finding) string {
	text := fmt.Sprintf("%s %s %s %s: %s | %s | %s | %s",
		f.Verdict, f.Suite, f.Channel, f.Path, f.Way, f.Ref, f.Port, f.Input)
	return strings.ReplaceAll(text, "\n", " ")
}

// copy FOLDER copies a folder of the checkout into the current one.
func copyFolder(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Join(checkout, args[0]))))
}

// replace FILE OLD NEW replaces a text wherever it stands, which must be somewhere. In both, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	old := strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s lacks %q", args[0], old)
	}
	text = strings.ReplaceAll(text, old, strings.ReplaceAll(args[2], `\n`, "\n"))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// append FILE MORE adds the second file, or stdout, to the first.
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+ts.ReadFile(args[1])), 0o644))
}
