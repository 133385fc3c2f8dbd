package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?\n(.*?)^```$")
	exitComment = regexp.MustCompile(`# exits (\d)\n$`)
)

// TestGuides follows each guide. A block with a title is a file, and an sh block is run. Each line of a text block
// must be in the output of the commands before it, in order, with "..." for any text.
func TestGuides(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"guide.md", "go-worker.md", "programs.md", "tai/your-own-tai.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			guide, err := os.ReadFile(filepath.Join(checkout, "docs", name))
			must(t, err)
			dir, output := t.TempDir(), ""
			for _, block := range fencedBlock.FindAllStringSubmatch(string(guide), -1) {
				switch language, title, text := block[1], block[2], block[3]; {
				case title != "":
					must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, title)), 0o755))
					must(t, os.WriteFile(filepath.Join(dir, title), []byte(text), 0o644))
				case language == "sh":
					output = runBlock(t, dir, text)
				case language == "text":
					pattern := strings.NewReplacer(`\.\.\.`, ".*", "\n", "(?s:.*)").Replace(regexp.QuoteMeta(text))
					if !regexp.MustCompile(pattern).MatchString(output) {
						t.Errorf("the guide shows\n%s\nand the output is\n%s", text, output)
					}
				default:
					t.Errorf("this block is not tested:\n%s", block[0])
				}
			}
			if output == "" {
				t.Error("no command was run")
			}
		})
	}
}

func runBlock(t *testing.T, dir, commands string) string {
	want := "0"
	if found := exitComment.FindStringSubmatch(commands); found != nil {
		want = found[1]
	}
	output, code := shell(t, dir, commands)
	if strconv.Itoa(code) != want {
		t.Fatalf("%s\nexits %d, want %s:\n%s", commands, code, want, output)
	}
	return output
}
