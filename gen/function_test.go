package gen

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// TestMain fixes rapid's seed, unless the command line gives one. A fixed seed needs no failure files.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

type specRow struct {
	Args    []any          `toml:"args"`
	Kwargs  map[string]any `toml:"kwargs"`
	Refused []string       `toml:"refused"`
	Error   []string       `toml:"error"`
}

func decodeFile(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = cases.DecodeTOML(path, data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// specRows returns the rows of the data file, and one more good row for each name.
func specRows(t *testing.T) (good, mistakes []specRow) {
	var file struct {
		Spec    []specRow `toml:"spec"`
		Mistake []specRow `toml:"mistake"`
	}
	decodeFile(t, "testdata/specs.toml", &file)
	for _, name := range (compiler{}).names() {
		file.Spec = append(file.Spec, specRow{Args: []any{name}, Refused: []string{"[]"}})
	}
	return file.Spec, file.Mistake
}

func mustCompile(t testing.TB, f Function) *Calls {
	t.Helper()
	calls, err := f.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return calls
}

// awkward is a row's function with literals that some specs must not take.
func (r specRow) awkward() Function {
	return Function{
		Name: "f", Args: r.Args, Kwargs: r.Kwargs,
		Fragments: []string{"<think>", "../", "/", "$py", "\n", "\xed\xa0\x80"},
		Numbers:   []wire.Value{wire.Int("0"), wire.Int("70"), wire.Int("-99999999999999999999"), 0.5},
	}
}

func TestEveryCaseIsAllowedAndTravels(t *testing.T) {
	rows, _ := specRows(t)
	for _, row := range rows {
		calls := mustCompile(t, row.awkward())
		check := func(fail func(string, ...any), c Call) {
			line := wire.Encode(wire.Array{c.Args, c.Kwargs})
			if !calls.Allows(c.Args, c.Kwargs) {
				fail("%v refuses its own %.300s", row.Args, line)
			}
			if back, err := wire.Parse(line); err != nil || !wire.Equal(back, wire.Array{c.Args, c.Kwargs}) {
				fail("%v: %.300s does not read back: %v", row.Args, line, err)
			}
		}
		for i := range 600 {
			args, kwargs := calls.Case(1, i)
			check(t.Fatalf, Call{args, kwargs})
		}
		rapid.Check(t, func(t *rapid.T) {
			check(t.Fatalf, calls.Generator().Draw(t, "call"))
		})
	}
}

func TestAllowsRefuses(t *testing.T) {
	rows, _ := specRows(t)
	for _, row := range rows {
		calls := mustCompile(t, row.awkward())
		for _, text := range row.Refused {
			args, err := wire.Parse([]byte(text))
			if err != nil || calls.Allows(args.(wire.Array), nil) {
				t.Errorf("%v allows %s (%v)", row.Args, text, err)
			}
		}
		if args, _ := calls.Case(1, 0); calls.Allows(args, wire.Object{{Key: "other", Value: true}}) {
			t.Errorf("%v allows an unknown keyword", row.Args)
		}
	}
}

// There are 2^60 ways to take a value from each choice.
func TestOverlappingChoicesAreNotTriedInEveryWay(t *testing.T) {
	parts := slices.Repeat([]any{map[string]any{"choice": []any{"", "a"}}}, 60)
	calls := mustCompile(t, Function{Name: "f", Args: []any{map[string]any{"concat": parts}}})
	text := strings.Repeat("a", 30)
	if !calls.Allows(wire.Array{text}, nil) || calls.Allows(wire.Array{text + "b"}, nil) {
		t.Errorf("want %q allowed, and refused with a b after it", text)
	}
}

func TestMistakesNameThePlaceAndTheCure(t *testing.T) {
	_, rows := specRows(t)
	for _, row := range rows {
		_, err := row.awkward().Compile()
		if text := fmt.Sprint(err); !strings.HasPrefix(text, row.Error[0]) || !strings.Contains(text, row.Error[1]) {
			t.Errorf("%v: got %v, want %q", row.Args, err, row.Error)
		}
	}
}

// A change to a generator changes this hash and every run's digest. Update it when that is intended.
func TestStreamIsPinned(t *testing.T) {
	rows, _ := specRows(t)
	hash := sha256.New()
	for _, row := range rows {
		calls := mustCompile(t, row.awkward())
		lines := make([][]byte, 100)
		var group sync.WaitGroup
		for i := range lines {
			group.Go(func() {
				args, kwargs := calls.Case(0, i)
				lines[i] = wire.Encode(wire.Array{args, kwargs})
			})
		}
		group.Wait()
		fmt.Fprintf(hash, "%s", lines)
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "50e7fa5541e97378" {
		t.Errorf("the stream's hash is %s", got)
	}
}

func TestARequiredKeywordIsInEveryCase(t *testing.T) {
	required := map[string]any{"gen": "bool", "required": true}
	calls := mustCompile(t, Function{Kwargs: map[string]any{"a": "bool", "b": required}})
	for i := range 50 {
		if _, kwargs := calls.Case(1, i); kwargs.Get("b") == nil {
			t.Fatalf("case %d has %v", i, kwargs)
		}
	}
	if calls.Allows(nil, nil) {
		t.Error("the shrinker may drop it")
	}
}

func TestSeedAndNameEachChangeTheCases(t *testing.T) {
	seen := map[wire.Value]bool{}
	for _, name := range []string{"a", "b"} {
		calls := mustCompile(t, Function{Name: name, Args: []any{map[string]any{"pattern": "[a-z]{20}"}}})
		for n := range 200 {
			args, _ := calls.Case(uint64(n%2), n/2)
			seen[args[0]] = true
		}
	}
	if len(seen) != 400 {
		t.Errorf("got %d distinct cases, want 400", len(seen))
	}
}

func BenchmarkCase(b *testing.B) {
	for _, name := range []string{"html", "text", "json", "value"} {
		b.Run(name, func(b *testing.B) {
			calls := mustCompile(b, Function{Name: name, Args: []any{name}})
			for i := 0; b.Loop(); i++ {
				calls.Case(1, i)
			}
		})
	}
}
