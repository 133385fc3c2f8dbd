package gen

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"taidiff/cases/wire"
)

func firstArguments(t *testing.T, f Function, n int) wire.Array {
	calls := mustCompile(t, f)
	values := make(wire.Array, n)
	for i := range values {
		args, _ := calls.Case(1, i)
		values[i] = args[0]
	}
	return values
}

func TestNamesReachTheHardPlaces(t *testing.T) {
	var places map[string][]string
	decodeFile(t, "testdata/places.toml", &places)
	for name, patterns := range places {
		var texts []string
		for _, v := range firstArguments(t, Function{Name: name, Args: []any{name}}, 5000) {
			texts = append(texts, asText(v))
		}
		for _, expr := range patterns {
			if !slices.ContainsFunc(texts, regexp.MustCompile(expr).MatchString) {
				t.Errorf("%s never matches %s", name, expr)
			}
		}
	}
}

func TestTextIsVariedAndMostlySmall(t *testing.T) {
	for _, name := range (compiler{}).names() {
		compiled, _ := compiler{}.compile("", name)
		if _, isText := compiled.(textSpec); !isText {
			continue
		}
		distinct := map[wire.Value]bool{}
		for _, v := range firstArguments(t, Function{Name: name, Args: []any{name}}, 2000) {
			distinct[v] = true
		}
		if len(distinct) <= 1700 && name != "char" {
			t.Errorf("%s: only %d of 2000 are distinct", name, len(distinct))
		}
	}
	total, longest := 0, 0
	for _, v := range firstArguments(t, Function{Name: "html", Args: []any{"html"}}, 20_000) {
		total += sizeOf(v)
		longest = max(longest, sizeOf(v))
	}
	if mean := total / 20_000; mean < 100 || mean > 150 || longest < 20_000 {
		t.Errorf("html: the mean length is %d and the longest %d", mean, longest)
	}
}

func TestChoicesAreEven(t *testing.T) {
	var items []any
	for i := range 61 {
		items = append(items, i)
	}
	counts := map[wire.Value]int{}
	for _, v := range firstArguments(t, Function{Args: []any{map[string]any{"choice": items}}}, 61*200) {
		counts[v]++
	}
	if got := slices.Sorted(maps.Values(counts)); len(got) != 61 || got[0] < 150 || got[60] > 250 {
		t.Errorf("counts: %v", got)
	}
}

func TestLiteralsAreReachedSoon(t *testing.T) {
	f := Function{
		Fragments: []string{"</think>", "<think>", "a", "b", "c", "d", "e", "f"},
		Numbers: []wire.Value{
			wire.Int("0"), wire.Int("1"), wire.Int("80"), wire.Int("4000"), wire.Int("200000"), 0.37,
		},
	}
	sized := func(n int, ascii bool) func(wire.Value) bool {
		return func(v wire.Value) bool { return sizeOf(v) == n && isASCII(asText(v)) == ascii }
	}
	is := func(want wire.Value) func(wire.Value) bool {
		return func(v wire.Value) bool { return wire.Equal(v, want) }
	}
	matches := func(expr string) func(wire.Value) bool {
		re := regexp.MustCompile(expr)
		return func(v wire.Value) bool { return re.MatchString(asText(v)) }
	}
	for name, goals := range map[string][]func(wire.Value) bool{
		"text": {
			sized(3999, true), sized(4000, true), sized(4000, false), sized(4001, false), sized(200_001, true),
			is("<think>"), matches(`^<think>.`), matches(`.<think>$`), matches(`(?s)<think>.+</think>`),
		},
		"int":   {is(wire.Int("3999")), is(wire.Int("4000")), is(wire.Int("4001"))},
		"float": {is(0.37), is(4000.0)},
		"lines": {func(v wire.Value) bool { return sizeOf(v) == 4001 }, matches(`[\[,]"<think>"`)},
		"value": {matches(`"<think>":`), matches(`:"<think>"`)},
	} {
		f.Args = []any{name}
		values := firstArguments(t, f, 400)
		for i, goal := range goals {
			if !slices.ContainsFunc(values, goal) {
				t.Errorf("%s: goal %d is not reached", name, i)
			}
		}
	}
}

func TestNeedlesAreMostlyFound(t *testing.T) {
	calls := mustCompile(t, Function{Args: []any{"text", map[string]any{"piece_of": 0}}})
	found := 0
	for i := range 1000 {
		if args, _ := calls.Case(1, i); args[1] != "" && strings.Contains(asText(args[0]), asText(args[1])) {
			found++
		}
	}
	if found < 700 || found > 950 {
		t.Errorf("%d of 1000 are found", found)
	}
}

func TestDeepSpecsKeepTheirOptionalParts(t *testing.T) {
	var deep any = map[string]any{"object": []any{[]any{"key?", map[string]any{"list": "null"}}}}
	for range 8 {
		deep = map[string]any{"tuple": []any{deep}}
	}
	if all := asText(firstArguments(t, Function{Args: []any{deep}}, 20)); !strings.Contains(all, `"key":[null`) {
		t.Errorf("got only %s", all)
	}
}

func TestPatternClassesAreMostlyASCIIButNotOnly(t *testing.T) {
	for _, class := range []string{`\w`, `\d`, `\s`} {
		foreign := 0
		for _, v := range firstArguments(t, Function{Args: []any{map[string]any{"pattern": class + "{3}"}}}, 400) {
			if !isASCII(v.(string)) {
				foreign++
			}
		}
		if foreign < 10 || foreign > 130 {
			t.Errorf("%s: %d of 400 strings are not ASCII", class, foreign)
		}
	}
}
