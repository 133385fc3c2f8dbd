package py

// What CPython can be asked directly is tested by the stdlib suites and examples. This file has the rest.

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"
)

func follow(t *testing.T, version string) {
	t.Helper()
	if err := SetVersion(version); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = SetVersion("3.11") })
}

func TestSetVersion(t *testing.T) {
	for version, want := range map[string]struct {
		minor  int
		notice bool
	}{
		"3.11": {11, false}, "3.12.1": {12, false}, "3.15.0rc1": {15, false},
		"3.9.18": {11, true}, "2.7.18": {11, true}, "3.16.0": {15, true}, "4.0": {15, true},
	} {
		follow(t, version)
		if !AtLeast(want.minor) || AtLeast(want.minor+1) || strings.Contains(VersionNotice(), version) != want.notice {
			t.Errorf("%s: want %+v; the notice is %q", version, want, VersionNotice())
		}
	}
	for _, version := range []string{"", "3", "python3.12", "3.12.x"} {
		if SetVersion(version) == nil {
			t.Errorf("%q was taken for a version", version)
		}
	}
}

// The counts are CPython's, of str.isprintable and of \w over all code points.
func TestTablesFollowTheVersion(t *testing.T) {
	for version, want := range map[string][2]int{
		"3.11": {144516, 133548}, "3.12": {148998, 137936}, "3.13": {149625, 138558},
		"3.14": {154810, 142940}, "3.15": {159613, 147597},
	} {
		follow(t, version)
		var got [2]int
		for r := range unicode.MaxRune + 1 {
			for i, test := range []func(rune) bool{IsPrintable, IsWord} {
				if test(r) {
					got[i]++
				}
			}
		}
		if got != want {
			t.Errorf("Python %s: got %d printable and word characters, want %d", version, got, want)
		}
	}
}

func TestDictKeepsInsertionOrder(t *testing.T) {
	d := NewDict("b", 1, "a", 2, "c", 3)
	before := d.Clone()
	d.Set("a", nil)
	d.Delete("b")
	d.Delete("absent")
	d.Set("b", []string{"x"})
	if got, want := Repr([]any{before, d}), "[{'b': 1, 'a': 2, 'c': 3}, {'a': None, 'c': 3, 'b': ['x']}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var none *Dict
	if _, found := none.Get("a"); found || Dumps(none) != "{}" {
		t.Error("a nil Dict does not read as empty")
	}
}

func TestOnlyTheFormsThatCanFailHaveLimits(t *testing.T) {
	var deep any
	for range 2000 {
		deep = []any{deep}
	}
	huge := new(big.Int).Exp(big.NewInt(10), big.NewInt(maxDigits), nil)
	for class, value := range map[string]any{"RecursionError": deep, "ValueError": huge} {
		_, reprErr := TryRepr(value)
		_, dumpsErr := Encoder{}.Dumps(value)
		for _, err := range []error{reprErr, dumpsErr} {
			if raised, ok := errors.AsType[*Error](err); !ok || raised.Type != class {
				t.Errorf("got %v, want a %s", err, class)
			}
		}
		if len(Repr(value)) < 4000 || len(Dumps(value)) < 4000 {
			t.Errorf("the value that gives %s was cut short", class)
		}
	}
}

func TestOSError(t *testing.T) {
	folder := t.TempDir()
	_, missing := os.ReadFile(filepath.Join(folder, "absent"))
	_, isFolder := os.ReadFile(folder)
	for want, got := range map[string]*Error{
		`FileNotFoundError: [Errno 2] No such file or directory: "it's"`:   OSError(missing, "it's"),
		`IsADirectoryError: [Errno 21] Is a directory: '\udcff'`:           OSError(isFolder, FSDecode("\xff")),
		`FileExistsError: [Errno 17] File exists: 'a' -> 'b'`:              OSError(os.ErrExist, "a", "b"),
		`FileNotFoundError: [Errno 2] No such file or directory: 'absent'`: OSError(&exec.Error{Err: exec.ErrNotFound}, "absent"),
		`OSError: [Errno 28] No space left on device`:                      OSError(fmt.Errorf("write: %w", syscall.ENOSPC)),
		`OSError: no number`: OSError(errors.New("no number")),
		`ValueError: kept`:   OSError(Errorf("ValueError", "kept"), "a"),
	} {
		if got := got.Type + ": " + got.Message; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
