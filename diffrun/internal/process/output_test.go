package process

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func pipe(t testing.TB) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		w.Close()
	})
	return r, w
}

func write(t *testing.T, w *os.File, text string) {
	if _, err := w.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func TestTakeSeesEveryEarlierWrite(t *testing.T) {
	r, w := pipe(t)
	output := CollectEnd(r, 100)
	for i := range 2000 {
		want := strconv.Itoa(i)
		write(t, w, want)
		if got := string(output.Take()); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestCollectEndKeepsTheEndAfterClose(t *testing.T) {
	r, w := pipe(t)
	output := CollectEnd(r, 5)
	write(t, w, strings.Repeat("x", 2*maxDrainBytes)+"end")
	output.Close()
	if got := string(output.Bytes()); got != "xxend" {
		t.Errorf("got %q, want xxend", got)
	}
}

func TestCollectOverflowsOnlyPastItsLimit(t *testing.T) {
	for text, want := range map[string]bool{"abc": false, "abcd": true} {
		r, w := pipe(t)
		output := Collect(r, 3)
		write(t, w, text)
		output.Close()
		got := false
		select {
		case <-output.Overflow():
			got = true
		default:
		}
		if got != want || string(output.Bytes()) != text {
			t.Errorf("%s: got %q and overflow %v", text, output.Bytes(), got)
		}
	}
}
