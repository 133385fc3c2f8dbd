package model

import (
	"regexp"
	"testing"
)

func TestQuirks(t *testing.T) {
	const body = `{"stream":true,"stream_options":{"include_usage":true},"messages":[{}]}`
	const said = `text = "a🐍", calls = [{name = "read", arguments = '{"p": 1}'}, {name = "now", arguments = "{}"}]`
	server := start(t)
	for quirk, want := range map[string]string{
		"comments":         `^200 : still here\n\ndata: {`,
		"no-space":         `\n\ndata:\[DONE]\n\n$`,
		"crlf":             `}\r\n\r\ndata: \[DONE]\r\n\r\n$`,
		"two-lines":        `^200 data: {\ndata: "id".*\n\ndata: \[DONE]\n\n$`,
		"no-index":         `"tool_calls":\[{"id":"call_2".*"tool_calls":\[{"function":{"arguments":"{}"}}]`,
		"same-index":       `{"index":0,"id":"call_2"`,
		"repeated-id":      `"id":"call_2","type":"function","function":{"name":"now","arguments":"{}"}`,
		"empty-id":         `"id":"","function":{"name":"","arguments":"{}"}`,
		"split-name":       `"name":"re".*"name":"ad"`,
		"interleaved":      `"call_2".*{"index":0,"function":{"arguments":"{\\"p`,
		"object-arguments": `"name":"read","arguments":{"p":1}}}]},"finish_reason":null}]}\n\n[^\n]*"call_2"`,
		"empty-choices":    `^200 [^\n]*"choices":\[]`,
		"nulls":            `"content":"a🐍","role":null,"tool_calls":null.*"id":null,"type":null`,
		"extra-fields":     `"extra_content":{`,
		"split-surrogates": `"a\\ud83d".*"\\udc0d"`,
		"no-finish":        `null}]}\n\n[^\n]*"usage"`,
		"no-done":          `"total_tokens":2}}\n\n$`,
	} {
		for quirks, matches := range map[string]bool{`"` + quirk + `"`: true, "[]": false} {
			server.Serve(parse("replies = [{" + said + ", quirks = " + quirks + "}]"))
			if got := post(server, chatPath, body); regexp.MustCompile("(?s)"+want).MatchString(got) != matches {
				t.Errorf("%s: got %q, against %s", quirks, got, want)
			}
		}
	}
}

func TestSplitWritesCutCharactersAndLineEnds(t *testing.T) {
	server := start(t)
	server.Serve(parse(`replies = [{text = "é", quirks = ["split-writes", "crlf"]}]`))
	body := prompt("go")
	wantIn(t, dial(server, "POST "+chatPath, body), "\"\xC3\r\n", "\r\n\xA9\"", "}\r\r\n")
}

func TestOverflowIsInEachAPIsWords(t *testing.T) {
	server := start(t)
	for path, want := range map[string]string{
		chatPath:             `"code":"context_length_exceeded"`,
		"/responses":         `"code":"context_length_exceeded"`,
		"/messages":          "prompt is too long",
		"/m:generateContent": "input token count",
		"/api/chat":          "context length",
	} {
		server.Serve(parse(`replies = [{status = 400, quirks = "overflow"}]`))
		wantIn(t, post(server, path, `{"input":"go","messages":[{}],"contents":{"parts":{}}}`), "400 ", want)
	}
}
