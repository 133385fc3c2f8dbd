package model

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/cases"
)

func TestOfficialPythonSDKs(t *testing.T) {
	python := os.Getenv("TAIDIFF_SDK_PYTHON")
	if python == "" {
		t.Skip("set TAIDIFF_SDK_PYTHON to a Python that has the packages of .ci/requirements.txt")
	}
	c := startClient(t, python, "testdata/sdk/client.py")
	c.playAll(strings.NewReplacer(`"call_1"`, `""`, `"mine"`, `""`)) // Its Ollama client drops the ids of calls.
}

func TestOfficialGoSDKs(t *testing.T) {
	program := os.Getenv("TAIDIFF_SDK_GO")
	if program == "" {
		t.Skip("set TAIDIFF_SDK_GO to the program that testdata/sdk/goclient builds")
	}
	startClient(t, program).playAll(strings.NewReplacer())
}

// sdkClient is a program that takes the name of an API on a line, and says what its SDK made of the replies.
type sdkClient struct {
	t      *testing.T
	server *Server
	in     io.Writer
	out    *json.Decoder
}

func startClient(t *testing.T, program string, args ...string) sdkClient {
	server := start(t)
	client := exec.Command(program, args...)
	client.Env = []string{"HOME=" + t.TempDir()} // The client gets no proxy and no key of the user's.
	for name, value := range Environment(server.URL()) {
		client.Env = append(client.Env, name+"="+value)
	}
	client.Stderr = t.Output()
	in := must(client.StdinPipe())
	out := json.NewDecoder(must(client.StdoutPipe()))
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		if err := client.Wait(); err != nil {
			t.Error(err)
		}
	})
	return sdkClient{t: t, server: server, in: in, out: out}
}

// playAll plays the script through each API, and then makes the start-up calls. forOllama edits what Ollama must give.
func (c sdkClient) playAll(forOllama *strings.Replacer) {
	script := must(cases.LoadScript("testdata/sdk/script.toml"))
	for _, api := range []string{"chat", "messages", "responses", "gemini", "ollama"} {
		want := string(must(os.ReadFile("testdata/sdk/want.json")))
		if api == "ollama" {
			want = forOllama.Replace(want)
		}
		for _, form := range []string{"stream", "whole"} {
			results := c.play(api+" "+form, script, want).Results
			if !cmp.Equal(results, []string{"result of read", "result of now"}) {
				c.t.Error(api, form, results)
			}
		}
	}
	want := string(must(os.ReadFile("testdata/sdk/want_startup.json")))
	c.play("startup", parse(`replies = [{text = "Hello", chunk = 3, times = 2}]`), want)
}

func (c sdkClient) play(line string, script *cases.Script, wantJSON string) Record {
	session := c.server.Serve(script)
	fmt.Fprintln(c.in, line)
	var got, want any
	if err := c.out.Decode(&got); err != nil {
		c.t.Fatal(line, err)
	}
	if err := json.Unmarshal([]byte(wantJSON), &want); err != nil {
		c.t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Error(line, diff)
	}
	wantProblems(c.t, session)
	return session.Finish()
}
