package worker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func newWorker(t testing.TB) *Worker {
	w := New(Spec{Name: "the worker", Argv: []string{"sh", "testdata/worker.sh"}}, time.Minute)
	t.Cleanup(w.Close)
	return w
}

func call(t testing.TB, w *Worker, fn, argument string) Reply {
	t.Helper()
	reply, err := w.Call(t.Context(), NewCall(fn, argument))
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestStderrHoldsWhatWasWrittenBeforeTheReply(t *testing.T) {
	w := newWorker(t)
	for i := range 500 {
		want := strconv.Itoa(i)
		call(t, w, "reply", want)
		if got := w.Stderr(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestStderrKeepsTheEndOfMoreThanAPipeHolds(t *testing.T) {
	w := newWorker(t)
	call(t, w, "reply", strings.Repeat("x", 2*pipeBytes)+"end")
	if got := w.Stderr(); len(got) != stderrBytes-len("\n") || !strings.HasSuffix(got, "xend") {
		t.Errorf("got %d bytes: %.20q", len(got), got)
	}
}

func TestFaultHoldsStderr(t *testing.T) {
	w := newWorker(t)
	for fn, want := range map[string]string{
		"exit":            "ended: exit status 3",
		"exit_with_child": "ended: exit status 4",
		"print":           `printed a line that is no reply: "text"`,
	} {
		for range 20 {
			fault := call(t, w, fn, "last words").Fault
			if fault == nil || fault.Timeout || !strings.HasPrefix(fault.What, want) || fault.Stderr != "last words" {
				t.Fatalf("%s: got %#v, want %s", fn, fault, want)
			}
		}
	}
}

func TestHangIsATimeout(t *testing.T) {
	w := newWorker(t)
	w.Limit = 50 * time.Millisecond
	if fault := call(t, w, "hang", "").Fault; fault == nil || !fault.Timeout {
		t.Errorf("got %#v, want a timeout", fault)
	}
}

func TestRunBlamesOnlyTheCallsThatFail(t *testing.T) {
	var calls []Call
	for i, fn := range []string{"reply", "exit", "reply", "reply_then_exit", "reply", "print"} {
		calls = append(calls, NewCall(fn, strconv.Itoa(i)))
	}
	var got []string
	for reply, err := range newWorker(t).Run(t.Context(), calls) {
		switch {
		case err != nil:
			t.Fatal(err)
		case reply.Fault != nil:
			got = append(got, "fault "+reply.Fault.Stderr)
		default:
			got = append(got, fmt.Sprint(reply.Body.Get("ok")))
		}
	}
	if want := []string{"0", "fault 1", "2", "fault 3", "4", "fault 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadingEndsOnlyWhenTheFirstRequestIsRead(t *testing.T) {
	for script, want := range map[string]bool{"sleep 600": false, "read line; sleep 600": true} {
		conn, err := connect(t.Context(), Spec{Argv: []string{"sh", "-c", script}})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.close(0)
		if _, err := conn.stdin.Write(helloCall.appendLine(nil, 0)); err != nil {
			t.Fatal(err)
		}
		limit := time.Second
		if want {
			limit = time.Minute
		}
		if got := conn.awaitFirstRead(limit); got != want {
			t.Errorf("%s: got %v, want %v", script, got, want)
		}
	}
}
