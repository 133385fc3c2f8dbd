package stage

import (
	"os"
	"slices"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

func TestFilesOfEveryKind(t *testing.T) {
	seen := run(t, newStage(t, Config{Ignore: []string{"**/*.log", "home/cache"}}), shell(`umask 022
		printf 'a\r\n\377' >bytes; mkfifo fifo; ln -s /nowhere link; : >a.log; mkdir ~/cache; : >~/cache/x
		mkdir shut; echo s >shut/f; chmod 0 shut/f shut; mkdir sticky; chmod 1777 sticky
		head -c 1048577 /dev/zero >large; printf 'SQLite format 3\0broken' >damaged; : >damaged-wal`), turns("x"))
	equal(t, seen.Channels.Get("files"), `{
		"workspace/bytes": {"content": "a\r\n\udcff", "mode": "0644"},
		"workspace/damaged": {"content": "SQLite format 3\u0000broken", "mode": "0644"},
		"workspace/damaged-wal": {"content": "", "mode": "0644"},
		"workspace/fifo": {"special": "fifo", "mode": "0644"},
		"workspace/large": {"size": 1048577,
			"sha256": "2cb74edba754a81d121c9db6833704a8e7d417e5b13d1a19f4a52f007d644264", "mode": "0644"},
		"workspace/link": {"link": "/nowhere"},
		"workspace/shut": {"folder": true, "mode": "0000"}, "workspace/shut/f": {"content": "s\n", "mode": "0000"},
		"workspace/sticky": {"folder": true, "mode": "1777"}}`)
}

func TestFilesPastALimitFail(t *testing.T) {
	s := newStage(t, Config{})
	for code, want := range map[string]error{
		`seq 10001 | xargs touch`:                        errTooMany,
		`dd if=/dev/null of=sparse bs=1 seek=2000000000`: errTooLarge,
	} {
		if seen := run(t, s, shell(code), turns("x")); !slices.Contains(seen.Failures, want.Error()) {
			t.Errorf("%s: failures = %q", code, seen.Failures)
		}
	}
}

func TestCommandsOwnFilesShowOnlyIfChanged(t *testing.T) {
	s := newStage(t, Config{})
	for code, want := range map[string]string{
		`grep -q '^http://127' ~/.agent/config`: "",
		`echo >>~/.agent/config`:                "home/.agent home/.agent/config",
		`: >~/.agent/state`:                     "home/.agent home/.agent/state",
		`rm local`:                              "workspace/local",
		`rm -r "$PWD"`:                          "workspace workspace/local",
	} {
		side := shell(code)
		side.Command.Files = map[string]string{"{home}/.agent/config": "{url}", "local": ""}
		seen := run(t, s, side, turns("x"))
		equal(t, seen.Channels.Get("exit"), "[0]")
		if got := keys(seen.Channels.Get("files")); got != want {
			t.Errorf("%s: files = %q, want %q", code, got, want)
		}
	}
}

func TestRows(t *testing.T) {
	s := newStage(t, Config{AuditTable: "audit", Ignore: []string{"**/*:cache", "home/*s"}})
	seen := run(t, s, Side{Command: &Command{Argv: []string{"python3", "{project}/store.py"}}}, turns("x"))
	if seen.Stderr != "" {
		t.Fatal(seen.Stderr)
	}
	want, err := os.ReadFile("testdata/store.json")
	must(t, err)
	equal(t, seen.Channels.Without("requests").Without("stdout").Without("exit"), string(want))
}

func TestFinderSeesAcrossWrites(t *testing.T) {
	f := finder{texts: []string{"hunter2", "absent"}, found: map[string]bool{}}
	for _, piece := range strings.Split("....hun|t|er2....", "|") {
		_, _ = f.Write([]byte(piece))
	}
	equal(t, wire.Array{f.found["hunter2"], f.found["absent"]}, "[true, false]")
}
