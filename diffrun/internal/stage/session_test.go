package stage

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

func session(tty bool, argv ...string) Side {
	return Side{Command: &Command{Argv: argv, Stdin: "{prompt}\n", Session: true, TTY: tty}}
}

func TestSessionTypesOnlyWhenTheProgramWaits(t *testing.T) {
	for _, test := range []struct {
		style string
		tty   bool
	}{{"read", false}, {"read", true}, {"thread", false}, {"thread", true}, {"poll", false}, {"heartbeat", false}} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			t.Parallel()
			script := turns("slow", "next")
			want := "> done slow\n> done next\n> "
			if test.style != "heartbeat" { // With a timer that never stops, a question costs seconds.
				script.Replies = []cases.Reply{{Text: "Hi."}, {Calls: []cases.Call{{Name: "rm", Arguments: "{}"}}}}
				script.Answers = []string{"y"}
				want = "> done slow\n> sure? answer y\ndone next\n> "
			}
			if test.tty {
				want = "> slow\r\ndone slow\r\n> next\r\nsure? y\r\nanswer y\r\ndone next\r\n> "
			}
			side := session(test.tty, "python3", "-S", "{project}/repl.py", test.style)
			seen := run(t, newStage(t, Config{}), side, script)
			equal(t, seen.Channels.Get("stdout"), string(wire.Encode(wire.Array{want})))
			equal(t, seen.Channels.Get("exit"), `[0]`)
		})
	}
}

func TestSessionThatOutlivesItsInputTimesOut(t *testing.T) {
	s := newStage(t, Config{Timeout: 300 * time.Millisecond})
	seen, err := s.Run(t.Context(), session(false, "sh", "-c", "cat; sleep 600"), turns("a", "b"), "")
	if err != nil || !errors.Is(seen.Err, ErrTimeout) || !strings.Contains(seen.Err.Error(), "`timeout` under") {
		t.Errorf("got %v and %v, want a time-out that names its key", err, seen.Err)
	}
}

func TestJoinedTurnsLookLikeASession(t *testing.T) {
	side := shell(`echo "$1"; exit "$1"`)
	side.Command.JoinTurns = true
	seen := run(t, newStage(t, Config{}), side, turns("1", "2"))
	equal(t, seen.Channels.Get("stdout"), `["1\n2\n"]`)
	equal(t, seen.Channels.Get("exit"), `[2]`)
}

func TestWaitIsJudgedOnlyIfBothBoundsAgree(t *testing.T) {
	const ms = time.Millisecond
	busy := cases.Reply{Status: http.StatusTooManyRequests, Headers: map[string]string{"Retry-After": "2"}}
	failed := cases.Reply{Status: http.StatusInternalServerError}
	for _, test := range []struct {
		why             string
		reply           cases.Reply
		asleep, between time.Duration
		want            string
	}{
		{"it slept as asked", busy, 1990 * ms, 2010 * ms, "map[request 1 (Retry-After):true] false"},
		{"it used a back-off of its own", busy, 1000 * ms, 1010 * ms, "map[request 1 (Retry-After):false] false"},
		{"the machine held it up", busy, 50 * ms, 5000 * ms, "map[] true"},
		{"it retried at once", failed, 0, 5 * ms, "map[request 1:false] false"},
		{"it backed off", failed, 1000 * ms, 1000 * ms, "map[request 1:true] false"},
		{"its back-off is neither short nor long", failed, 500 * ms, 510 * ms, "map[] false"},
		{"nothing failed", cases.Reply{Text: "Hi."}, 0, 5 * ms, "map[] false"},
	} {
		log := newWaitLog()
		start := time.Now()
		if failure := log.arrive("", &test.reply, start); failure != nil {
			failure.answered = true
		}
		log.slept(test.asleep)
		log.arrive("", &cases.Reply{}, start.Add(test.between))
		if got := fmt.Sprint(log.waited, log.blurred); got != test.want {
			t.Errorf("%s: got %s, want %s", test.why, got, test.want)
		}
	}
}

func TestSharedWaitsDropsWhatOnlyOneSideShows(t *testing.T) {
	waits := func(causes ...string) wire.Object {
		var list wire.Array
		for _, cause := range causes {
			list = append(list, wire.Object{{Key: "after", Value: cause}})
		}
		return wire.Object{{Key: "waits", Value: list}}
	}
	equal(t, SharedWaits(waits("a", "b"), waits("b", "c")), `{"waits": [{"after": "b"}]}`)
	equal(t, SharedWaits(waits("a"), nil), `{}`)
}

func TestHeadersAreComparedAndCredentialsHidden(t *testing.T) {
	request := model.Request{Model: true, Method: "POST", Path: "/m?alt=sse&key=hunter2", Header: http.Header{
		"Authorization": {"Bearer hunter2"}, "X-Api-Key": {"hunter2"}, "Api-Key": {""}, "Cookie": {"a=hunter2"},
		"Anthropic-Version": {"1"}, "User-Agent": {"x"}, "X-Stainless-Os": {"x"}, "X-Title": {"x"}, "Accept": {"x"},
	}}
	s := newStage(t, Config{Headers: []string{"Accept", "X-Api-Key", "X-None"}, Ignore: []string{"header:X-Ti*"}})
	equal(t, s.describeRequests([]model.Request{request}, false), `[{
		"method": "POST", "path": "/m?alt=sse&key=<credential>", "headers": {
			"accept": "x", "x-api-key": "<credential f52fbd32>", "x-none": null, "anthropic-version": "1",
			"api-key": "", "authorization": "Bearer <credential>", "cookie": "<credential>"
		}, "body": ""}]`)
}

func TestKeepHoldsAllThatWasCompared(t *testing.T) {
	keep := t.TempDir()
	_, err := newStage(t, Config{}).Run(t.Context(), shell("echo a >../requests; echo said"), turns("x"), keep)
	must(t, err)
	for name, want := range map[string]string{"beside/requests": "a\n", "channels.json": `"said\n"`} {
		if data, err := os.ReadFile(filepath.Join(keep, name)); !strings.Contains(string(data), want) {
			t.Errorf("%s: got %q and %v, want %q in it", name, data, err, want)
		}
	}
}
