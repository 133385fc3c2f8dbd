package worker_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/port/py"
	"taidiff/port/py/worker"
)

const asWorker = "WORKER_TEST_AS_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(asWorker) == "" {
		os.Exit(m.Run())
	}
	sample.Main()
}

func runWorker(requests string, args ...string) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), asWorker+"=1")
	cmd.Stdin = strings.NewReader(requests)
	cmd.Stdout = &out
	cmd.Stderr = &errs
	err = cmd.Run()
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
	if err := sample.Serve(strings.NewReader(sides[">"]), &got); err != nil || got.Len() == 0 {
		t.Fatalf("got %d bytes of replies and the error %v", got.Len(), err)
	}
	if diff := cmp.Diff(sides["<"], got.String()); diff != "" {
		t.Errorf("replies (-want +got):\n%s", diff)
	}
}

func TestBadRequestEndsTheLoop(t *testing.T) {
	for _, request := range []string{`{`, `[]`, `{"id": 1}`, `{"fn": "echo"}`, `{"id": 1, "fn": "echo", "args": 1}`} {
		err := sample.Serve(strings.NewReader("\n"+request), io.Discard)
		if err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want an error that names line 2", request, err)
		}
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

func TestPanicIsACrashAfterEarlierReplies(t *testing.T) {
	stdout, stderr, err := runWorker(`{"id": 1, "fn": "nothing"}` + "\n" + `{"id": 2, "fn": "panic"}` + "\n")
	_, exited := errors.AsType[*exec.ExitError](err)
	if !exited || stdout != `{"id": 1, "ok": null}`+"\n" || !strings.HasPrefix(stderr, "panic: planted\n") {
		t.Errorf("got %v, stdout %q and stderr %q; want one reply and then the panic", err, stdout, stderr)
	}
}

func TestPythonVersionIsFollowed(t *testing.T) {
	for version, want := range map[string]string{"3.12.1": "Expecting value", "3.13.0": "Illegal trailing comma"} {
		stdout, _, err := runWorker(`{"id": 1, "fn": "loads", "args": ["[1,]"]}`, "--python-version", version)
		if err != nil || !strings.Contains(stdout, want) {
			t.Errorf("Python %s: got %q and %v, want %s", version, stdout, err, want)
		}
	}
	stdout, _, err := runWorker(`{"id": 1, "fn": "$hello", "args": ["1"]}`, "--python-version", "3.99")
	if err != nil || !strings.Contains(stdout, `"notice": "the port knows Python`) {
		t.Errorf("an unknown Python: got %q and %v, want a notice", stdout, err)
	}
}

func TestStrictTextRefusesUndecodedBytes(t *testing.T) {
	strict := sample
	strict.StrictText = true
	var reply strings.Builder
	err := strict.Serve(strings.NewReader(`{"id": 1, "fn": "result", "args": ["undecoded"]}`), &reply)
	if got := reply.String(); err != nil || !strings.Contains(got, "WorkerError") || !strings.Contains(got, `b'a\\xff'`) {
		t.Errorf("got %s and %v, want a WorkerError that shows the bytes", got, err)
	}
}

func TestBindRefusesWhatItCannotCall(t *testing.T) {
	for _, function := range []any{nil, "text", strings.Repeat, fmt.Sprint} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "worker.Bind: got a") {
					t.Errorf("a %T: got the panic %q, want Bind's own", function, message)
				}
			}()
			worker.Bind(function, "s")
		}()
	}
}

// replyTo returns the reply of a function that gives result.
func replyTo(t *testing.T, result any) string {
	w := worker.Worker{Functions: map[string]worker.Function{"f": worker.Bind(func() any { return result })}}
	var reply strings.Builder
	if err := w.Serve(strings.NewReader(`{"id": 1, "fn": "f"}`), &reply); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(reply.String())
}

func TestFloatsAreSpeltAsPythonDoes(t *testing.T) {
	floats := []any{0.0, math.Copysign(0, -1), 1e-4, 9.9e-5, 1e16, 9999999999999998.0, math.Inf(-1), math.NaN()}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		floats = append(floats, random.NormFloat64()*math.Pow10(random.IntN(30)-10))
	}
	for _, f := range floats {
		if got, want := replyTo(t, f), py.Dumps(py.NewDict("id", 1, "ok", f)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStructsHaveTheMembersThatEncodingJSONWrites(t *testing.T) {
	for _, value := range structs {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := py.Loads(string(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := replyTo(t, value), py.Dumps(py.NewDict("id", 1, "ok", parsed)); got != want {
			t.Errorf("a %T:\n got %s\nwant %s", value, got, want)
		}
	}
}

func TestASliceBesideAnErrorIsWhatWasYielded(t *testing.T) {
	words := func() ([]string, error) { return []string{"a"}, errors.New("bad") }
	var reply strings.Builder
	w := sample
	w.Functions = map[string]worker.Function{"words": worker.Bind(words)}
	err := w.Serve(strings.NewReader(`{"id": 1, "fn": "words"}`), &reply)
	if got := reply.String(); err != nil || !strings.HasSuffix(got, `"message": "bad"}, "yielded": ["a"]}`+"\n") {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestPrintsGoToTheOfferedDescriptor(t *testing.T) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), asWorker+"=1", "DIFFRUN_STDOUT_FD=3")
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Stdin = strings.NewReader(`{"id": 1, "fn": "noisy"}` + "\n" + `{"id": 2, "fn": "$hello"}`)
	replies, err := cmd.Output()
	theirs.Close()
	printed, _ := io.ReadAll(ours)
	if err != nil || string(printed) != "from the worker\nfrom the child\n" || !strings.Contains(string(replies), `"stdout"`) {
		t.Errorf("got %v, the output %q and the replies %s", err, printed, replies)
	}
}
