package worker_test

import (
	"log"
	"os"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func ExampleBind() {
	clip := func(text string, limit int) (string, error) {
		if limit < 0 {
			return "", py.Errorf("ValueError", "negative limit")
		}
		return py.Slice(text, 0, limit), nil
	}
	w := worker.Worker{Functions: map[string]worker.Function{"clip": worker.Bind(clip, "text", "limit")}}

	// A program calls w.Main(), and diffrun sends the requests.
	requests := `{"id": 1, "fn": "clip", "args": ["café au lait", 4]}
		{"id": 2, "fn": "clip", "args": ["tea"], "kwargs": {"limit": -1}}`
	if err := w.Serve(strings.NewReader(requests), os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"id": 1, "ok": "café"}
	// {"id": 2, "error": {"type": "ValueError", "message": "negative limit"}}
}
