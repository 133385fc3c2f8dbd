package main

import (
	"strings"

	"github.com/ollama/ollama/api"
)

var ollama = must(api.ClientFromEnvironment())

func ollamaChat() conversation {
	history := []api.Message{{Role: "user", Content: "go"}}
	return func(streamed bool) (*summary, error) {
		s := newSummary()
		var said, results []api.Message
		request := &api.ChatRequest{Model: "tiny", Messages: history}
		if !streamed {
			request.Stream = new(false)
		}
		err := ollama.Chat(ctx, request, func(chunk api.ChatResponse) error {
			said = append(said, chunk.Message)
			s.Reasoning += chunk.Message.Thinking
			s.Text += chunk.Message.Content
			for _, c := range chunk.Message.ToolCalls {
				result := s.call(c.ID, c.Function.Name, c.Function.Arguments)
				results = append(results, api.Message{Role: "tool", ToolCallID: c.ID, Content: result})
			}
			s.Cut = chunk.DoneReason == "length"
			s.Usage = [2]int64{int64(chunk.PromptEvalCount), int64(chunk.EvalCount)}
			return nil
		})
		if err == nil {
			history = append(append(history, said...), results...)
		}
		return s, err
	}
}

func generate(prompt string, streamed bool) (text, reason string) {
	var pieces []string
	request := &api.GenerateRequest{Model: "tiny", Prompt: prompt, Stream: &streamed}
	check(ollama.Generate(ctx, request, func(chunk api.GenerateResponse) error {
		pieces = append(pieces, chunk.Response)
		reason = chunk.DoneReason
		return nil
	}))
	return strings.Join(pieces, "|"), reason
}

func startOllama(f findings) {
	check(ollama.Heartbeat(ctx))
	f.add("listed", must(ollama.List(ctx)).Models[0].Model)
	f.add("described", must(ollama.Show(ctx, &api.ShowRequest{Model: "tiny"})).Capabilities[1])
	embed := &api.EmbedRequest{Model: "tiny", Input: "a b", Dimensions: 2}
	f.add("vectors", widen(must(ollama.Embed(ctx, embed)).Embeddings[0]))
	_, reason := generate("", true)
	whole, _ := generate("go", false)
	streamed, _ := generate("go", true)
	f.add("generated", reason, whole, streamed)
}
