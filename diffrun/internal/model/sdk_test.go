package model

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"

	"taidiff/cases"
)

func TestOfficialSDKs(t *testing.T) {
	python := os.Getenv("TAIDIFF_SDK_PYTHON")
	if python == "" {
		t.Skip("set TAIDIFF_SDK_PYTHON to a Python that has the openai and anthropic packages")
	}
	script := must(cases.LoadScript("testdata/sdk.toml"))
	var want any
	if err := json.Unmarshal(must(os.ReadFile("testdata/sdk_want.json")), &want); err != nil {
		t.Fatal(err)
	}
	server := start(t)
	client := exec.CommandContext(t.Context(), python, "testdata/sdk_client.py", server.URL())
	client.Env = []string{"HOME=" + t.TempDir()} // The client gets no proxy and no key of the user's.
	client.Stderr = t.Output()
	in := must(client.StdinPipe())
	out := json.NewDecoder(must(client.StdoutPipe()))
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		in.Close()
		if err := client.Wait(); err != nil {
			t.Error(err)
		}
	}()
	for _, api := range []string{"chat", "messages", "responses"} {
		for _, form := range []string{"stream", "whole"} {
			session := server.Serve(script)
			fmt.Fprintln(in, api, form)
			var got any
			if err := out.Decode(&got); err != nil {
				t.Fatal(api, form, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(api, form, diff)
			}
			record := session.Finish()
			if record.Problems != nil || !cmp.Equal(record.Results, []string{"result of read", "result of now"}) {
				t.Error(api, form, record.Problems, record.Results)
			}
		}
	}
}
