// Command shlex is a whole worker: it serves github.com/google/shlex as a port of Python's shlex.split.
//
// encoding/json is enough here, because only valid text and lists of it travel.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"github.com/google/shlex"
)

type request struct {
	ID   int
	Fn   string
	Args []string
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		err := in.Decode(&r)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			err = out.Encode(answer(r))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func answer(r request) map[string]any {
	if r.Fn != "split" {
		return map[string]any{"id": r.ID, "unbound": true}
	}
	words, err := shlex.Split(r.Args[0])
	if err != nil {
		return map[string]any{"id": r.ID, "error": map[string]string{"type": "ValueError", "message": err.Error()}}
	}
	return map[string]any{"id": r.ID, "ok": words}
}
