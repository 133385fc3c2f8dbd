package stage

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"taidiff/cases/wire"
)

func TestTurnsShareStateAndPromptsAreNotExpandedTwice(t *testing.T) {
	side := shell(`echo "$1|$P" >>log; cat log; echo oops >&2; [ "$1" = last ] && kill -TERM $$; exit 3`)
	side.Command.Env = map[string]string{"P": "{prompt}"}
	seen := run(t, newStage(t, Config{}), side, turns("{prompt} {x}", "last"))
	equal(t, seen.Channels.Without("files"), `{"requests": [], "rows": {},
		"stdout": ["{prompt} {x}|{prompt} {x}\n", "{prompt} {x}|{prompt} {x}\nlast|last\n"],
		"exit": [3, "signal: terminated"]}`)
	equal(t, seen.Stderr, `"oops\noops\n"`)
}

func TestStdin(t *testing.T) {
	s := newStage(t, Config{})
	side := shell("cat")
	script := turns("p")
	equal(t, run(t, s, side, script).Channels.Get("stdout"), `[""]`)
	script.Answers = []string{"y", "n"}
	equal(t, run(t, s, side, script).Channels.Get("stdout"), `["y\nn\n"]`)
	side.Command.Stdin = "<{prompt}>"
	equal(t, run(t, s, side, script).Channels.Get("stdout"), `["<p>"]`)

	large := strings.Repeat("x", 3<<20)
	for code, want := range map[string]string{"cat": large, "true": ""} {
		side := Side{Command: &Command{Argv: []string{code}, Stdin: "{prompt}"}}
		if got := run(t, s, side, turns(large)).Channels.Get("stdout"); !wire.Equal(got, wire.Array{want}) {
			t.Errorf("%s: wrong output for a large input", code)
		}
	}
}

func TestCommandThatCannotRun(t *testing.T) {
	s := newStage(t, Config{})
	for reason, turn := range map[string]any{
		"a step":   map[string]any{"advance": 1},
		"a NUL":    "\x00",
		"too long": strings.Repeat("x", 4<<20),
	} {
		if _, err := s.Run(t.Context(), shell("true"), turns(turn), ""); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%s: %v", reason, err)
		}
	}
	for _, program := range []string{"no-such-program", "/no/such/program"} {
		_, err := s.Run(t.Context(), Side{Command: &Command{Argv: []string{program}}}, turns("x"), "")
		if err == nil || !strings.Contains(err.Error(), "cannot start "+program) {
			t.Errorf("%s: %v", program, err)
		}
	}
	seen, err := s.Run(t.Context(), shell(`rmdir "$PWD"`), turns("x", "y"), "")
	if err != nil || seen.Err == nil {
		t.Errorf("a side that removes its workspace: runner's error %v, side's %v", err, seen.Err)
	}
}

func TestLimits(t *testing.T) {
	for _, tty := range []bool{false, true} {
		side := shell("sleep 600")
		side.Command.TTY = tty
		seen, err := newStage(t, Config{Timeout: 50 * time.Millisecond}).Run(t.Context(), side, turns("x", "y"), "")
		if err != nil || !errors.Is(seen.Err, ErrTimeout) || len(seen.Channels.Get("stdout").(wire.Array)) != 1 {
			t.Errorf("terminal %v: got %v and %+v, want a timeout in the first turn", tty, err, seen)
		}
	}
	s := newStage(t, Config{})
	if seen, err := s.Run(t.Context(), shell("yes"), turns("x"), ""); err != nil || !errors.Is(seen.Err, ErrFlood) {
		t.Errorf("got %v and %v, want a flood", err, seen.Err)
	}
	seen := run(t, s, shell("seq 100000 >&2"), turns("x"))
	if len(seen.Stderr) != maxStderrBytes || !strings.HasSuffix(seen.Stderr, "\n100000\n") {
		t.Errorf("kept %d bytes of stderr, want its end", len(seen.Stderr))
	}
}

// The child holds a FIFO open, so the reader sees its end exactly when the child is dead.
func TestChildrenAreKilled(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		fifo := filepath.Join(t.TempDir(), "fifo")
		must(t, syscall.Mkfifo(fifo, 0o600))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan error, 1)
		go func() {
			f, err := os.Open(fifo)
			if err == nil {
				defer f.Close()
				if cancelled {
					cancel()
				}
				_, err = io.ReadAll(f)
			}
			ended <- err
		}()
		code := `exec 3>"$1"; sleep 600 &`
		if cancelled {
			code += " wait"
		}
		_, err := newStage(t, Config{}).Run(ctx, shell(code), turns(fifo), "")
		if errors.Is(err, context.Canceled) != cancelled {
			t.Errorf("cancelled %v: %v", cancelled, err)
		}
		select {
		case err := <-ended:
			must(t, err)
		case <-time.After(time.Minute):
			t.Fatalf("cancelled %v: the child is alive", cancelled)
		}
	}
}

func TestChildOutsideTheGroupDoesNotHangTheRun(t *testing.T) {
	code := `import subprocess; print(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)`
	seen := run(t, newStage(t, Config{}), Side{Command: &Command{Argv: []string{"python3", "-c", code}}}, turns("x"))
	pid, err := strconv.Atoi(strings.TrimSpace(seen.Channels.Get("stdout").(wire.Array)[0].(string)))
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestTerminalHidesWhatIsHidden(t *testing.T) {
	script := turns("x")
	script.Answers = []string{"Zoë", "hunter2", "yes"}
	side := Side{Command: &Command{Argv: []string{"python3", "{project}/ask.py"}, TTY: true}}
	seen := run(t, newStage(t, Config{}), side, script)
	equal(t, seen.Channels.Get("stdout"),
		`["thinking on 80 columns\r\nname? Zoë\r\nsecret? \r\npolled? yes\r\nZoë 7 yes\r\nmore? ended\r\n"]`)
}

func TestTerminalTypesTheTemplateThenEachAnswerOnce(t *testing.T) {
	side := shell(`printf '> '; read a; printf '? '; read b; echo "$a$b"`)
	script := turns("p", "q")
	side.Command.TTY = true
	side.Command.Stdin = "{prompt}\n"
	script.Answers = []string{"1", "2"}
	seen := run(t, newStage(t, Config{}), side, script)
	equal(t, seen.Channels.Get("stdout"), `["> p\r\n? 1\r\np1\r\n", "> q\r\n? 2\r\nq2\r\n"]`)
}
