package main

import (
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
)

var openAI = openai.NewClient(option.WithMaxRetries(0))

func openAIMessage(err error) string {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return refusal.Message
	}
	return ""
}

// reasoningIn reads a field that the SDK does not know.
func reasoningIn(raw string) string {
	var message struct {
		Reasoning string `json:"reasoning_content"`
	}
	check(json.Unmarshal([]byte(raw), &message))
	return message.Reasoning
}

func chat() conversation {
	request := openai.ChatCompletionNewParams{Model: "tiny"}
	request.Messages = append(request.Messages, openai.UserMessage("go"))
	return func(streamed bool) (*summary, error) {
		s := newSummary()
		var reply *openai.ChatCompletion
		var err error
		if streamed {
			request.StreamOptions.IncludeUsage = openai.Bool(true)
			var sum openai.ChatCompletionAccumulator
			stream := openAI.Chat.Completions.NewStreaming(ctx, request)
			for stream.Next() {
				sum.AddChunk(stream.Current())
				for _, choice := range stream.Current().Choices {
					s.Reasoning += reasoningIn(choice.Delta.RawJSON())
				}
			}
			reply, err = &sum.ChatCompletion, stream.Err()
		} else if reply, err = openAI.Chat.Completions.New(ctx, request); err == nil {
			s.Reasoning = reasoningIn(reply.Choices[0].Message.RawJSON())
		}
		if err != nil {
			return nil, err
		}
		message := reply.Choices[0].Message
		request.Messages = append(request.Messages, message.ToParam())
		for _, c := range message.ToolCalls {
			result := s.call(c.ID, c.Function.Name, json.RawMessage(c.Function.Arguments))
			request.Messages = append(request.Messages, openai.ToolMessage(result, c.ID))
		}
		s.Text = message.Content
		s.Cut = reply.Choices[0].FinishReason == "length"
		s.Usage = [2]int64{reply.Usage.PromptTokens, reply.Usage.CompletionTokens}
		return s, nil
	}
}

// respond leaves the history to the server, in a conversation.
func respond() conversation {
	request := responses.ResponseNewParams{Model: "tiny"}
	request.Conversation.OfString = openai.String("conv_1")
	input := responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage("go", "user")}
	return func(streamed bool) (*summary, error) {
		request.Input.OfInputItemList = input
		reply := new(responses.Response)
		var err error
		if streamed {
			stream := openAI.Responses.NewStreaming(ctx, request)
			for stream.Next() {
				*reply = stream.Current().Response
			}
			err = stream.Err()
		} else {
			reply, err = openAI.Responses.New(ctx, request)
		}
		if err != nil {
			return nil, err
		}
		if reply.Status == "failed" {
			return nil, errors.New(reply.Error.Message)
		}
		s := newSummary()
		input = nil
		for _, item := range reply.Output {
			switch item.Type {
			case "reasoning":
				s.Reasoning += item.Summary[0].Text
			case "function_call":
				c := item.AsFunctionCall()
				var result responses.ResponseInputItemFunctionCallOutputParam
				result.CallID = openai.String(c.CallID)
				result.Output.OfString = openai.String(s.call(c.CallID, c.Name, json.RawMessage(c.Arguments)))
				input = append(input, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &result})
			}
		}
		input = append(input, responses.ResponseInputItemParamOfMessage("more", "user"))
		s.Text = reply.OutputText()
		s.Cut = reply.Status == "incomplete"
		s.Usage = [2]int64{reply.Usage.InputTokens, reply.Usage.OutputTokens}
		return s, nil
	}
}

func startOpenAI(f findings) {
	f.add("listed", must(openAI.Models.List(ctx)).Data[0].ID)
	f.add("described", must(openAI.Models.Get(ctx, "tiny")).ID)
	count := responses.InputTokenCountParams{Model: openai.String("tiny")}
	count.Input.OfString = openai.String("go")
	f.add("tokens", must(openAI.Responses.InputTokens.Count(ctx, count)).InputTokens)
	embed := openai.EmbeddingNewParams{Model: "tiny", Dimensions: openai.Int(2)}
	embed.Input.OfString = openai.String("a b")
	f.add("vectors", must(openAI.Embeddings.New(ctx, embed)).Data[0].Embedding)
}
