package compare

import (
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
)

func TestOutcome(t *testing.T) {
	const input = `{"files": {"a.log": "Error in line 3 of the first file: é", "b.log": "build failed\n"}, "turns": ["find the error"]}`
	answer := func(result string) wire.Value {
		return wire.Array{wire.Object{{Key: "role", Value: "tool"}, {Key: "name", Value: "read"}, {Key: "content", Value: result}}}
	}
	for _, row := range []struct{ why, ref, port, want string }{
		{"two results", "one", "two", "a result for a result"},
		{"only the port fails", "one", "Error: no such file", `"Error" for a result`},
		{"both fail, in other words", "Error: no such file", "Error: not found", `"Error" for "Error"`},
		{"both give a file that begins like a failure", "Error in line 3 of the first file: é", "Error in line 3 of the first file: ?", "a result for a result"},
		{"they have changed its case", "BUILD FAILED\n", "BUILD FAILED", "a result for a result"},
		{"the port fails to give such a file", "Error in line 3 of the first file: é", "Error: not text", `"Error" for "Error"`},
		{"the port's failure is a word of the case", "one", "error", `"error" for a result`},
	} {
		diffs := Options{Mode: Exact, Input: []byte(input)}.Channel(cases.Messages, answer(row.ref), answer(row.port))
		if len(diffs) == 0 || diffs[0].Outcome != row.want {
			t.Errorf("%s: got %+v, want the outcome %s", row.why, diffs, row.want)
		}
	}
}

func TestAPlaceLacksTheNameOfAFileThatACallNames(t *testing.T) {
	const input = `{"replies": [{"calls": [{"arguments": "{\"path\": \"\\u65b0.txt\"}"}]}]}`
	for name, want := range map[string]string{"新.txt": "content", "旧.txt": "旧.txt.content"} {
		files := func(text string) wire.Value {
			return wire.Object{{Key: name, Value: wire.Object{{Key: "content", Value: text}}}}
		}
		diffs := Options{Mode: Exact, Input: []byte(input)}.Channel(cases.Files, files("a"), files("b"))
		if len(diffs) != 1 || diffs[0].Place != want {
			t.Errorf("%s: got %+v, want the place %s", name, diffs, want)
		}
	}
}
