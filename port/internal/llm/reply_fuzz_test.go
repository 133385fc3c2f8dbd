package llm

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"taidiff/port/py"
)

// FuzzReadReply demands that a reply does not depend on how its bytes arrive, and that what was shown is its text.
func FuzzReadReply(f *testing.F) {
	seeds, _ := filepath.Glob("testdata/bodies/*.txt")
	if len(seeds) == 0 {
		f.Fatal("testdata/bodies is empty")
	}
	for _, path := range seeds {
		body, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(body))
	}
	f.Fuzz(func(t *testing.T, body string) {
		for name, api := range apis {
			whole := describeReply(t, api, strings.NewReader(body))
			bytewise := describeReply(t, api, iotest.OneByteReader(strings.NewReader(body)))
			if whole != bytewise {
				t.Fatalf("%s, at once: %s\nbyte by byte: %s", name, whole, bytewise)
			}
		}
	})
}

func describeReply(t *testing.T, api *api, body io.Reader) string {
	t.Helper()
	var shown strings.Builder
	reply, err := api.read(body, func(piece string) { shown.WriteString(piece) })
	if err != nil {
		return err.Error()
	}
	if reply.Text != shown.String() || !utf8.ValidString(reply.Text) {
		t.Fatalf("showed %q of the text %q", shown.String(), reply.Text)
	}
	return fmt.Sprint(py.Dumps(reply.Message().Dict()), reply.Finish, reply.PromptTokens)
}
