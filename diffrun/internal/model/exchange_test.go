package model

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// dial returns a response as it is on the wire.
func dial(server *Server, request, body string) string {
	conn := must(net.Dial("tcp", strings.TrimPrefix(server.URL(), "http://")))
	defer conn.Close()
	must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", request, len(body), body))
	return string(must(io.ReadAll(conn)))
}

func TestURL(t *testing.T) {
	if url := start(t).URL(); !regexp.MustCompile(`^http://127\.0\.0\.1:\d{5}$`).MatchString(url) {
		t.Error(url)
	}
}

func TestRawWritesAreChunksWithNoVaryingHeader(t *testing.T) {
	server := start(t)
	server.Serve(parse(`loose = true
		pages = [{path = "/", raw = ["caf{0xC3}", "{0xa9}"], headers = {Content-Type = "", X-A = "b"}}]`))
	const want = "HTTP/1.1 200 OK\r\nX-A: b\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n" +
		"4\r\ncaf\xC3\r\n1\r\n\xA9\r\n0\r\n\r\n"
	if got := dial(server, "GET /", ""); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReplies(t *testing.T) {
	server := start(t)
	for reply, want := range map[string]string{
		`{body = ""}`:                        `^200 $`,
		`{status = 503}`:                     `^503 {"error":{"message":"Service Unavailable","type":"server_error"`,
		`{status = 400, body = "no"}`:        `^400 no$`,
		`{drop = "before"}`:                  `^no response: .*EOF$`,
		`{raw = ["a", "b"], drop = "after"}`: `^200 ab<unexpected EOF>$`,
		`{text = "par", drop = "after"}`:     `"par"},"finish_reason":null}]}\n\n<unexpected EOF>$`,
		`{text = "par", error = "gone"}`:     `"par".*\n\ndata: {"error":{"message":"gone".*\n\n$`,
		`{text = "é🐍x", chunk = 2}`:          `"é🐍".*\n\n.*"x".*\n\n.*"stop"}]}\n\ndata: \[DONE]\n\n$`,
		`{usage = {input = 7}}`:              `"stop"}]}\n\ndata: \[DONE]`,

		`{deltas = '{"tool_calls":[{"function":1}]}'}`: `^200 .*"delta":{"tool_calls":\[{"function":1}]},` +
			`.*\n\n.*"finish_reason":"tool_calls"`,
	} {
		server.Serve(parse("replies = [" + reply + "]"))
		if got := post(server, chatPath, prompt("go")); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", reply, got, want)
		}
	}
}

func TestBothSidesGetTheSameBytes(t *testing.T) {
	server := start(t)
	script := parse(`replies = [{reasoning = "hm", text = "hi", calls = [{name = "f", arguments = "{}"}]}]`)
	for _, api := range apis {
		for _, stream := range []string{"true", "false"} {
			body := `{"stream":` + stream + `,"input":"go","prompt":"go","messages":[{}],"contents":{"parts":{}}}`
			var got [2]string
			for side := range got {
				server.Serve(script)
				got[side] = post(server, "/m"+api.suffix, body)
			}
			wantIn(t, got[0], "200 ", `"hm"`, `"hi"`, `"call_1"`, "{}")
			if got[0] != got[1] {
				t.Errorf("got %s, then %s", got[0], got[1])
			}
		}
	}
}

func TestWhatEachAPIMakesOfAFault(t *testing.T) {
	const broken = `{calls = [{name = "f", arguments = "{"}]}`
	const body = `{"input":"go","messages":[{}],"contents":{"parts":{}}}`
	server := start(t)
	for _, row := range [][3]string{
		{chatPath, broken, `"arguments":"{"`},
		{"/messages", broken, `"input":"{"`},
		{"/responses", broken, `"arguments":"{"`},
		{"/api/chat", broken, `^200 {"error":"error parsing tool call: raw='{'"}\n$`},
		{"/api/chat", `{calls = [{name = "f", arguments = "{\n}"}]}`, `"arguments":{}}}]},"done":false}\n.*"done":true`},
		{"/api/chat", `{text = "par", drop = "after"}`, `"par"},"done":false}\n<unexpected EOF>$`},
		{"/m:generateContent", broken, `"parts":\[{"text":""}].*"MALFORMED_FUNCTION_CALL"`},
		{"/m:streamGenerateContent", `{text = "ab", chunk = 1}`, `^200 \[{.*"a".*},{.*"b".*"STOP".*}]$`},
		{"/m:streamGenerateContent", `{text = "a", drop = "after"}`, `"model"},"index".*}<unexpected EOF>$`},
	} {
		server.Serve(parse("replies = [" + row[1] + "]"))
		if got := post(server, row[0], body); !regexp.MustCompile(row[2]).MatchString(got) {
			t.Errorf("%s, %s: got %q, want %s", row[0], row[1], got, row[2])
		}
	}
}

func TestSurrogatesAreEscaped(t *testing.T) {
	if got := object("a", "\xed\xa0\xbd\xed\xb0\x8d \xed\xa0\xbd"); got != `{"a":"🐍 \ud83d"}` {
		t.Error(got)
	}
}

func TestFinishEndsOpenResponses(t *testing.T) {
	server := start(t)
	for reply, want := range map[string]string{
		`{raw = "a", stall = "after"}`:       "a",
		`{raw = ["a", "b"], endless = true}`: "abbb",
	} {
		session := server.Serve(parse("replies = [" + reply + "]"))
		r, err := http.Post(server.URL()+chatPath, jsonType, strings.NewReader(prompt("go")))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, len(want))
		must(io.ReadFull(r.Body, got))
		wantProblems(t, session)
		if _, err := io.ReadAll(r.Body); err == nil || string(got) != want {
			t.Errorf("%s: got %q and then %v, want %q and a broken stream", reply, got, err, want)
		}
		r.Body.Close()
	}
}

func TestPages(t *testing.T) {
	server := start(t)
	session := server.Serve(parse(`replies = [{}]
		pages = [
			{path = "/old", redirect = "/café"}, {path = "/café", body_base64 = "/wA="},
			{path = "/s", body = "any"},
			{path = "/s?q=1", status = 500, body = "first"}, {path = "/s?q=1", body = "later"},
		]`))
	for _, row := range [][2]string{
		{"/old", "200 \xFF\x00"}, {"/s?q=2", "200 any"},
		{"/s?q=1", "500 first"}, {"/s?q=1", "200 later"}, {"/s?q=1", "200 later"},
		{chatPath, "404 not found\n"},
	} {
		if got := read(http.Get(server.URL() + row[0])); got != row[1] {
			t.Errorf("%s: got %q, want %q", row[0], got, row[1])
		}
	}
	post(server, chatPath, prompt("go"))
	wantProblems(t, session)
	if got := session.Finish().Requests; len(got) != 8 || !got[0].Model || got[1].Model || got[3].Path != "/s?q=2" {
		t.Errorf("got %+v", got)
	}
}
