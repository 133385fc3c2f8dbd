package style

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var styleSequence = regexp.MustCompile(`\x1b\[([0-9;]+)m`)

func glowOf(pieces ...string) (shown string) {
	var g Glow
	for _, piece := range pieces {
		shown += g.Write(piece)
	}
	return shown + g.Flush()
}

func TestGlowRendersAlikeWholeAndInPieces(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/glow.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(archive.Files, 2) {
		markdown := string(pair[0].Data)
		for _, pieces := range [][]string{{markdown}, strings.Split(markdown, "")} {
			if diff := cmp.Diff(string(pair[1].Data), styleSequence.ReplaceAllString(glowOf(pieces...), "<$1>")); diff != "" {
				t.Errorf("%s in %d pieces (-want +got):\n%s", pair[0].Name, len(pieces), diff)
			}
		}
	}
}

func TestGlowShowsABlockOnceTheNextBegins(t *testing.T) {
	var g Glow
	if got := []string{g.Write("one\n\n"), g.Write("t"), g.Write("wo"), g.Flush(), g.Flush()}; !slices.Equal(got, []string{"", "one\n", "", "\ntwo\n", ""}) {
		t.Errorf("got %q", got)
	}
}

func TestGlowPassesOnNoControl(t *testing.T) {
	parts := []string{
		"\x1b[8m", "\x1b]0;", "\a", "\r", "\u009b", "&#27;", "&#x9b;", "%1b", `\`, "*", "**", "`", "```", "[", "](", ")", "]: ",
		"<", ">", "<!--", "# ", "- ", "1. ", "\n", "\n\n", "    ", "\t", "a", "![", "http://",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		pieces := make([]string, random.IntN(20))
		for i := range pieces {
			pieces[i] = parts[random.IntN(len(parts))]
		}
		shown := glowOf(pieces...)
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if strings.Contains(shown, "\x1b[8m") || strings.ContainsFunc(styleSequence.ReplaceAllString(shown, ""), control) {
			t.Fatalf("%q gave %q", pieces, shown)
		}
	}
}
