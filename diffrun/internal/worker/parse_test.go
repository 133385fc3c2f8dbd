package worker

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"taidiff/cases/wire"
)

// rawMembers holds the text of each member of a JSON object. Of two members with one key, the first counts.
type rawMembers map[string]string

// splitObject reads an object with encoding/json. It returns nil for any other text.
func splitObject(text string) rawMembers {
	decoder := json.NewDecoder(strings.NewReader(text))
	if token, _ := decoder.Token(); token != json.Delim('{') || !json.Valid([]byte(text)) {
		return nil
	}
	members := rawMembers{}
	for decoder.More() {
		key, _ := decoder.Token() // The text is valid, so nothing here fails.
		var value json.RawMessage
		_ = decoder.Decode(&value)
		if _, repeated := members[key.(string)]; !repeated {
			members[key.(string)] = string(value)
		}
	}
	return members
}

func (m rawMembers) isSet(key string) bool    { return m[key] != "" && m[key] != "null" }
func (m rawMembers) isString(key string) bool { return strings.HasPrefix(m[key], `"`) }

// stringOrEmpty returns the text of a member if it is a string, and else that of the empty string.
func (m rawMembers) stringOrEmpty(key string) string {
	if m.isString(key) {
		return m[key]
	}
	return `""`
}

// wantedReply states the rules of the protocol on top of encoding/json, and shares no code with ParseReply.
// It returns the members of the reply to call 1 as JSON text, or false if the line is no such reply.
func wantedReply(line string) (string, bool) {
	members := splitObject(line)
	var outcomes []string
	if members["ok"] != "" {
		outcomes = append(outcomes, `"ok":`+members["ok"])
	}
	if members.isSet("error") {
		failure := splitObject(members["error"])
		kind := failure.stringOrEmpty("type")
		if kind == `""` || failure.isSet("message") && !failure.isString("message") {
			return "", false
		}
		outcomes = append(outcomes, `"error":{"type":`+kind+`,"message":`+failure.stringOrEmpty("message")+`}`)
	}
	if members["unbound"] == "true" {
		outcomes = append(outcomes, `"unbound":`+members.stringOrEmpty("why"))
	}
	if members["id"] != "1" || len(outcomes) != 1 {
		return "", false
	}
	reply := outcomes[0]
	for _, key := range []string{"args", "kwargs"} {
		if members.isSet(key) {
			reply += `,"` + key + `":` + members[key]
		}
	}
	return "{" + reply + "}", true
}

// membersOf returns a reply in the form of wantedReply.
func membersOf(r Reply) wire.Object {
	if r.Unbound {
		return append(wire.Object{{Key: "unbound", Value: r.Why}}, r.Body...)
	}
	return r.Body
}

// extensions matches what package wire reads in another way than encoding/json. Its own tests cover that.
var extensions = regexp.MustCompile(`NaN|Infinity|\$py`)

// FuzzParseReply reads two lines through one Memo and one buffer, as two workers do. The second is read twice, and
// then without the Memo.
func FuzzParseReply(f *testing.F) {
	seeds, err := os.ReadFile("testdata/replies.txt")
	if err != nil {
		f.Fatal(err)
	}
	previous := ""
	for line := range strings.SplitSeq(string(seeds), "\n") {
		f.Add(previous, line)
		f.Add(`{"id":1,"ok":"a"}`, line)
		previous = line
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		both := first + " " + second
		if !utf8.ValidString(both) || extensions.MatchString(both) || len(both) > wire.MaxDepth {
			t.Skip()
		}
		var memo Memo
		var buffer bytes.Buffer
		for _, line := range []string{first, second, second} {
			buffer.Reset()
			buffer.WriteString(line + "\n")
			checkReply(t, buffer.Bytes(), &memo)
		}
		checkReply(t, buffer.Bytes(), nil)
	})
}

func checkReply(t *testing.T, line []byte, memo *Memo) {
	wantText, valid := wantedReply(string(line))
	got, err := ParseReply(line, 1, memo)
	if valid != (err == nil) {
		t.Fatalf("%q: got the error %v, want a reply: %v", line, err, valid)
	}
	if !valid {
		return
	}
	want, err := wire.Parse([]byte(wantText))
	if err != nil || !wire.Equal(membersOf(got), want) {
		t.Fatalf("%q: got %s, want %s (%v)", line, wire.Encode(membersOf(got)), wantText, err)
	}
}
