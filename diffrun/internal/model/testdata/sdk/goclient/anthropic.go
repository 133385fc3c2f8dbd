package main

import (
	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

var claude = anthropic.NewClient(option.WithMaxRetries(0))

func firstMessages() []anthropic.MessageParam {
	return []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("go"))}
}

func messages() conversation {
	request := anthropic.MessageNewParams{Model: "tiny", MaxTokens: 99, Messages: firstMessages()}
	return func(streamed bool) (*summary, error) {
		reply := new(anthropic.Message)
		var err error
		if streamed {
			stream := claude.Messages.NewStreaming(ctx, request)
			for stream.Next() {
				check(reply.Accumulate(stream.Current()))
			}
			err = stream.Err()
		} else {
			reply, err = claude.Messages.New(ctx, request)
		}
		if err != nil {
			return nil, err
		}
		s := newSummary()
		var next []anthropic.ContentBlockParamUnion
		for _, block := range reply.Content {
			s.Reasoning += block.Thinking
			s.Text += block.Text
			if block.Type == "tool_use" {
				next = append(next, anthropic.NewToolResultBlock(block.ID, s.call(block.ID, block.Name, block.Input), false))
			}
		}
		next = append(next, anthropic.NewTextBlock("more"))
		request.Messages = append(request.Messages, reply.ToParam(), anthropic.NewUserMessage(next...))
		s.Cut = reply.StopReason == "max_tokens"
		s.Usage = [2]int64{reply.Usage.InputTokens, reply.Usage.OutputTokens}
		return s, nil
	}
}

func startAnthropic(f findings) {
	f.add("listed", must(claude.Models.List(ctx, anthropic.ModelListParams{})).Data[0].ID)
	f.add("described", must(claude.Models.Get(ctx, "tiny", anthropic.ModelGetParams{})).ID)
	count := anthropic.MessageCountTokensParams{Model: "tiny", Messages: firstMessages()}
	f.add("tokens", must(claude.Messages.CountTokens(ctx, count)).InputTokens)
}
