package llm

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"taidiff/port/py"
)

// FuzzReadReply demands that a reply does not depend on how its bytes arrive, and that what was shown is its text.
func FuzzReadReply(f *testing.F) {
	f.Add("data: {\"choices\":[{\"delta\":{\"content\":\"\\ud83d\"}}]}\r\n\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"\\udc0d\"}}]}\r\rdata: [DONE]\n\n")
	f.Add(": hi\n\ndata: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"a\",\"function\":{\"name\":\"f\",\"arguments\":{\"a\":2.0}}}]},\ndata: \"finish_reason\":\"stop\"}]}\n\n")
	f.Add(`{"choices":[{"message":{"content":"whole"}}],"usage":{"prompt_tokens":7}}`)
	f.Add("\ufeffevent: x\ndata: {\"choices\":[{\"delta\":{\"reasoning_content\":\"é\",\"tool_calls\":[{\"function\":{\"name\":\"f\",\"arguments\":\"{\"}}," +
		"{\"function\":{\"arguments\":\"}\"}},{\"id\":\"b\",\"index\":1}]},\"finish_reason\":\"tool_calls\"}]}\n\ndata: {\"choices\":[],\"usage\":{\"prompt_tokens\":1}}\n\n")
	f.Add("data: {\"choices\":[{\"delta\":{\"content\":[{\"type\":\"text\",\"text\":\"日\"}]}}]}\n\ndata: {\"error\":{\"message\":\"busy\",\"code\":503}}\n\n")
	f.Fuzz(func(t *testing.T, body string) {
		read := func(in io.Reader) string {
			var shown strings.Builder
			reply, err := ReadReply(in, func(piece string) { shown.WriteString(piece) })
			if err != nil {
				return err.Error()
			}
			if reply.Text != shown.String() || !utf8.ValidString(reply.Text) {
				t.Fatalf("showed %q of the text %q", shown.String(), reply.Text)
			}
			return fmt.Sprint(py.Dumps(reply.Message()), reply.Finish, reply.PromptTokens)
		}
		if whole, bytewise := read(strings.NewReader(body)), read(iotest.OneByteReader(strings.NewReader(body))); whole != bytewise {
			t.Fatalf("at once: %s\nbyte by byte: %s", whole, bytewise)
		}
	})
}
