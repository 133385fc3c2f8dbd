// Goclient is ../client.py with the official Go SDKs. It is a module of its own, so that the product does not
// depend on them.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"strings"
)

var ctx = context.Background()

// summary is what an SDK made of one reply.
type summary struct {
	Reasoning string   `json:"reasoning"`
	Text      string   `json:"text"`
	Calls     [][3]any `json:"calls"`
	Cut       bool     `json:"cut"`
	Usage     [2]int64 `json:"usage"`
}

func newSummary() *summary { return &summary{Calls: [][3]any{}} }

// call notes a tool call, and returns its result.
func (s *summary) call(id, name string, arguments any) string {
	s.Calls = append(s.Calls, [3]any{id, name, arguments})
	return "result of " + name
}

// A conversation sends its history, and adds the reply and the tool results to it.
type conversation func(streamed bool) (*summary, error)

var apis = map[string]func() conversation{
	"chat": chat, "messages": messages, "responses": respond, "gemini": gemini, "ollama": ollamaChat,
}

// play leaves out the error of the second request, which is the 429.
func play(ask conversation, streamed bool) (seen []any) {
	for request := 1; request <= 6; request++ {
		reply, err := ask(streamed)
		switch {
		case err == nil:
			seen = append(seen, reply)
		case request != 2:
			seen = append(seen, messageOf(err))
		}
	}
	return seen
}

// messageOf returns the server's message. Each SDK wraps it in words of its own.
func messageOf(err error) string {
	for _, message := range []string{"tiny does not support tools", "worker stopped"} {
		if strings.Contains(err.Error(), message) || strings.Contains(openAIMessage(err), message) {
			return message
		}
	}
	return err.Error()
}

// findings is what the start-up calls gave.
type findings map[string][]any

func (f findings) add(key string, values ...any) { f[key] = append(f[key], values...) }

func startup() findings {
	f := findings{}
	startOpenAI(f)
	startAnthropic(f)
	startGemini(f)
	startOllama(f)
	return f
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// widen keeps a number from being printed with the digits of a float32.
func widen(vector []float32) (wide []float64) {
	for _, x := range vector {
		wide = append(wide, float64(x))
	}
	return wide
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		name, form, _ := strings.Cut(lines.Text(), " ")
		if name == "startup" {
			check(out.Encode(startup()))
		} else {
			check(out.Encode(play(apis[name](), form == "stream")))
		}
	}
}
