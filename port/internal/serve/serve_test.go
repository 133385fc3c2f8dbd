package serve

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/port/py"
)

var sample = Table{
	"echo":      func(c *Call) (any, error) { return c.Value("v"), nil },
	"repeat":    func(c *Call) (any, error) { return strings.Repeat(c.Str("s"), Or(c, "count", c.Int, 2)), nil },
	"raise":     func(*Call) (any, error) { return nil, py.Errorf("KeyError", "'a'") },
	"fail":      func(*Call) (any, error) { return nil, io.EOF },
	"panic":     func(*Call) (any, error) { panic("planted") },
	"undecoded": func(*Call) (any, error) { return "\xff", nil },
	"noisy": func(*Call) (any, error) {
		fmt.Println("from the worker")
		child := exec.Command("sh", "-c", `cat; echo from the child; for n in 3 4 5 6 7 8 9; do (echo leak >&$n) 2>/dev/null; done; true`)
		child.Stdin, child.Stdout = os.Stdin, os.Stdout
		return "quiet", child.Run()
	},
}

const asWorker = "SERVE_TEST_AS_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(asWorker) == "" {
		os.Exit(m.Run())
	}
	if err := Stdio(sample); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWorker(requests string) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	worker := exec.Command(os.Args[0])
	worker.Env = append(os.Environ(), asWorker+"=1")
	worker.Stdin, worker.Stdout, worker.Stderr = strings.NewReader(requests), &out, &errs
	err = worker.Run()
	return out.String(), errs.String(), err
}

func TestExchanges(t *testing.T) {
	content, err := os.ReadFile("testdata/exchanges.txt")
	if err != nil {
		t.Fatal(err)
	}
	sides := map[string]string{}
	for line := range strings.Lines(string(content)) {
		mark, message, _ := strings.Cut(line, " ")
		sides[mark] += message
	}
	var got strings.Builder
	if err := Serve(strings.NewReader(sides[">"]), &got, sample); err != nil || got.Len() == 0 {
		t.Fatalf("got %d bytes of replies and the error %v", got.Len(), err)
	}
	if diff := cmp.Diff(sides["<"], got.String()); diff != "" {
		t.Errorf("replies (-want +got):\n%s", diff)
	}
}

func TestBadRequestEndsTheLoop(t *testing.T) {
	for _, request := range []string{`{`, `[]`, `{"id": 1}`, `{"fn": "echo"}`, `{"id": 1, "fn": "echo", "args": 1}`} {
		if err := Serve(strings.NewReader("\n"+request), io.Discard, sample); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want an error that names line 2", request, err)
		}
	}
}

func TestNameInTwoTablesIsRefused(t *testing.T) {
	err := Serve(strings.NewReader(""), io.Discard, sample, Table{"echo": sample["fail"]})
	if err == nil || !strings.Contains(err.Error(), "echo") {
		t.Errorf("got %v, want an error that names echo", err)
	}
}

func TestPrintsAndChildrenCannotReachThePipes(t *testing.T) {
	// The padding outlasts the loop's buffer, so that a child with the real input would eat a request.
	padding := strings.Repeat("\n", 1<<17)
	stdout, stderr, err := runWorker(`{"id": 1, "fn": "noisy"}` + padding + `{"id": 2, "fn": "repeat", "args": ["a"]}`)
	if want := "{\"id\": 1, \"ok\": \"quiet\"}\n{\"id\": 2, \"ok\": \"aa\"}\n"; err != nil || stdout != want {
		t.Errorf("got %q and %v, want %q", stdout, err, want)
	}
	if want := "from the worker\nfrom the child\n"; stderr != want {
		t.Errorf("stderr: got %.200q, want %q", stderr, want)
	}
}

func TestFaultOfThePortIsACrash(t *testing.T) {
	for name, cause := range map[string]string{"panic": "planted", "undecoded": `b'\xff'`} {
		stdout, stderr, err := runWorker(`{"id": 1, "fn": "` + name + `"}`)
		if _, exited := errors.AsType[*exec.ExitError](err); !exited || stdout != "" || !strings.Contains(stderr, cause) {
			t.Errorf("%s: got %v, stdout %q and stderr %q; want a crash that shows %s", name, err, stdout, stderr, cause)
		}
	}
}
