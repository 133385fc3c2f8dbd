package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// bin holds diffrun and the port's programs, built once and laid out as after `make install`.
var bin string

// python is the interpreter itself: a version manager's shim is slow, and needs the real HOME.
var python string

func TestMain(m *testing.M) {
	os.Exit(func() int {
		dir, err := os.MkdirTemp("", "diffrun-test-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		bin = filepath.Join(dir, "bin")
		if out, err := exec.Command("go", "build", "-o", bin+"/", ".", "../port/cmd/...").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, out))
		}
		name := os.Getenv("PYTHON")
		if name == "" {
			name = "python3"
		}
		out, err := exec.Command(name, "-c", "import sys; print(sys.executable)").Output()
		if err != nil {
			panic(err)
		}
		python = strings.TrimSpace(string(out))
		if err := os.Symlink(python, filepath.Join(bin, "python3")); err != nil {
			panic(err)
		}
		return m.Run()
	}())
}

// TestScripts runs diffrun as a user would, each script in a fresh folder. It adds these commands:
//
//	exits N PROGRAM ARGS...   run it, and demand that exit code
//	report PATH REGEXP        the value at a gjson path of out/report.json matches, whole
//	take NAME PATH            set $NAME to the value at that path
//	clean                     the run left nothing in $TMPDIR
func TestScripts(t *testing.T) {
	testdata, _ := filepath.Abs("testdata")
	caches, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	lookup := func(ts *testscript.TestScript, path string) string {
		return gjson.Get(ts.ReadFile("out/report.json"), path).String()
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(bin, "..", "cache")) // Python compiles its library once.
			env.Setenv("TESTDATA", testdata)
			env.Setenv("RELEASE", filepath.Join(testdata, "../../testdata/release"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(caches)))
			env.Setenv("GOFLAGS", os.Getenv("GOFLAGS"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if err := ts.Exec(args[1], args[2:]...); err != nil {
					exit, ok := errors.AsType[*exec.ExitError](err)
					if !ok {
						ts.Fatalf("%v", err)
					}
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			"report": func(ts *testscript.TestScript, negate bool, args []string) {
				if got := lookup(ts, args[0]); regexp.MustCompile("(?s)^(?:"+args[1]+")$").MatchString(got) == negate {
					ts.Fatalf("%s is %q, against %s", args[0], got, args[1])
				}
			},
			"take": func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], lookup(ts, args[1])) },
			"clean": func(ts *testscript.TestScript, _ bool, _ []string) {
				if left, _ := filepath.Glob(filepath.Join(ts.Getenv("TMPDIR"), "diffrun-*")); len(left) > 0 {
					ts.Fatalf("left behind: %v", left)
				}
			},
		},
	})
}

// diffrun runs the built program in dir, and returns its exit code, its output and its report.
func diffrun(t testing.TB, dir string, args ...string) (int, string, gjson.Result) {
	t.Helper()
	cmd := exec.Command(filepath.Join(bin, "diffrun"), append(args, "--python", python)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	report, _ := os.ReadFile(filepath.Join(dir, "out", "report.json"))
	return cmd.ProcessState.ExitCode(), string(out), gjson.ParseBytes(report)
}

// TestSavedCases replays testdata/seeds on the bundled pair.
func TestSavedCases(t *testing.T) {
	t.Parallel()
	seeds, _ := filepath.Abs("../testdata/seeds")
	code, out, report := diffrun(t, t.TempDir(), "replay", seeds)
	if code != 0 || report.Get("totals.match").Int() == 0 {
		t.Fatalf("exit code %d\n%s", code, out)
	}
}
