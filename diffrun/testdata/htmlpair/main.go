// A whole worker: Go's html.UnescapeString, offered as a port of Python's html.unescape.
package main

import (
	"encoding/json"
	"html"
	"os"
)

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var call struct {
			ID   int
			Fn   string
			Args []string
		}
		if in.Decode(&call) != nil {
			return
		}
		reply := map[string]any{"id": call.ID, "unbound": true}
		if call.Fn == "unescape" {
			reply = map[string]any{"id": call.ID, "ok": html.UnescapeString(call.Args[0])}
		}
		if out.Encode(reply) != nil {
			return
		}
	}
}
