package main

import "google.golang.org/genai"

var google = must(genai.NewClient(ctx, nil))

func gemini() conversation {
	history := genai.Text("go")
	return func(streamed bool) (*summary, error) {
		chunks := google.Models.GenerateContentStream(ctx, "tiny", history, nil)
		if !streamed {
			chunks = func(yield func(*genai.GenerateContentResponse, error) bool) {
				yield(google.Models.GenerateContent(ctx, "tiny", history, nil))
			}
		}
		s := newSummary()
		var said []*genai.Content
		var results []*genai.Part
		for chunk, err := range chunks {
			if err != nil {
				return nil, err
			}
			candidate := chunk.Candidates[0]
			said = append(said, candidate.Content)
			for _, part := range candidate.Content.Parts {
				switch c := part.FunctionCall; {
				case c != nil:
					result := map[string]any{"output": s.call(c.ID, c.Name, c.Args)}
					results = append(results, genai.NewPartFromFunctionResponse(c.Name, result))
				case part.Thought:
					s.Reasoning += part.Text
				default:
					s.Text += part.Text
				}
			}
			s.Cut = candidate.FinishReason == genai.FinishReasonMaxTokens
			s.Usage = [2]int64{int64(chunk.UsageMetadata.PromptTokenCount), int64(chunk.UsageMetadata.CandidatesTokenCount)}
		}
		results = append(results, genai.NewPartFromText("more"))
		history = append(append(history, said...), genai.NewContentFromParts(results, genai.RoleUser))
		return s, nil
	}
}

func startGemini(f findings) {
	f.add("listed", must(google.Models.List(ctx, nil)).Items[0].Name)
	f.add("described", must(google.Models.Get(ctx, "tiny", nil)).Name)
	f.add("tokens", must(google.Models.CountTokens(ctx, "tiny", genai.Text("go"), nil)).TotalTokens)
	size := &genai.EmbedContentConfig{OutputDimensionality: new(int32(2))}
	f.add("vectors", widen(must(google.Models.EmbedContent(ctx, "tiny", genai.Text("a b"), size)).Embeddings[0].Values))
}
