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
	// environment is what a test has of the developer's, with the installed programs first on PATH.
	environment []string
)

func TestMain(m *testing.M) {
	prefix, err := os.MkdirTemp("", "prefix é ")
	if err == nil {
		err = install(filepath.Join(prefix, "bin"))
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(prefix)); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func install(bin string) (err error) {
	if checkout, err = filepath.Abs("../../.."); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", bin+"/", "taidiff/diffrun", "taidiff/port/cmd/tai-worker", "./testdata/twins/twin")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// A version manager's shim would not work with a test's HOME.
	python, err := exec.Command(cmp.Or(os.Getenv("PYTHON"), "python3"), "-c", "import shlex, sys; print(shlex.quote(sys.executable), end='')").Output()
	if err != nil {
		return fmt.Errorf("python: %w", err)
	}
	if err := os.WriteFile(filepath.Join(bin, "python3"), fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", python), 0o755); err != nil {
		return err
	}
	out, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOENV").Output()
	var settings map[string]string
	if err = cmp.Or(err, json.Unmarshal(out, &settings)); err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	environment = []string{"PATH=" + bin + ":" + filepath.Join(settings["GOROOT"], "bin") + ":" + os.Getenv("PATH"), "CHECKOUT=" + checkout}
	for name, value := range settings {
		environment = append(environment, name+"="+value)
	}
	return nil
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { env.Vars = append(env.Vars, environment...); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "report": showReport, "copy": copyFolder, "replace": replace, "append": appendFile,
		},
	})
}

// exits CODE PROGRAM ARG... is exec for a program that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, code := ts.Exec(args[1], args[2:]...), 0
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
	text := fmt.Sprintf("%s %s %s %s: %s | %s | %s | %s", f.Verdict, f.Suite, f.Channel, f.Where, f.Way, f.Ref, f.Port, f.Input)
	return strings.ReplaceAll(text, "\n", " ")
}

// copy FOLDER copies a folder of the checkout into the current one.
func copyFolder(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Join(checkout, args[0]))))
}

// replace FILE OLD NEW replaces a text wherever it stands, which must be somewhere. In both, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text, old := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s lacks %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, strings.ReplaceAll(args[2], `\n`, "\n"))), 0o644))
}

// append FILE MORE adds the second file, or stdout, to the first.
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+ts.ReadFile(args[1])), 0o644))
}
