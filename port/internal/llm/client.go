// Package llm is the client of an OpenAI-compatible chat endpoint.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/py"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultModel   = "gpt-4o-mini"
	defaultTimeout = 600
)

var (
	baseURLForm = regexp.MustCompile(`^https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:/[!-~]*)?$`)
	apiKeyForm  = regexp.MustCompile(`^[ -~]*$`)
)

// ChatClient asks the model for one reply, trying again where that may help.
type ChatClient struct {
	Model string

	host                 *host.Host
	agentID, url, apiKey string
	timeout              int
}

// NewChatClient takes its settings from the host's environment.
func NewChatClient(h *host.Host, agentID string) (*ChatClient, error) {
	timeout, err := h.Setting("TAI_TIMEOUT", defaultTimeout)
	if err != nil {
		return nil, err
	}
	baseURL := cmp.Or(h.Env["OPENAI_BASE_URL"], defaultBaseURL)
	if !validBaseURL(baseURL) {
		return nil, fmt.Errorf("OPENAI_BASE_URL must look like %s, not %s", defaultBaseURL, py.Repr(py.FSDecode(baseURL)))
	}
	apiKey := py.Strip(h.Env["OPENAI_API_KEY"])
	if !apiKeyForm.MatchString(apiKey) {
		return nil, errors.New("OPENAI_API_KEY holds a character that cannot be sent in a header")
	}
	return &ChatClient{
		Model:   py.FSDecode(cmp.Or(h.Env["TAI_MODEL"], defaultModel)),
		host:    h,
		agentID: agentID,
		url:     strings.TrimRight(baseURL, "/") + "/chat/completions",
		apiKey:  apiKey,
		timeout: timeout,
	}, nil
}

func validBaseURL(url string) bool {
	parts := baseURLForm.FindStringSubmatch(url)
	if parts == nil {
		return false
	}
	_, err := strconv.ParseUint(cmp.Or(parts[1], "0"), 10, 16)
	return err == nil
}

// Complete gives a whole reply, in which each call has an id of its own. tools and onText may be nil.
func (c *ChatClient) Complete(ctx context.Context, messages []Message, tools []any, onText func(string)) (Reply, error) {
	request := py.NewDict("model", c.Model, "messages", List(messages))
	if len(tools) > 0 {
		request.Set("tools", tools)
		request.Set("tool_choice", "auto")
	}
	request.Set("stream", true)
	request.Set("stream_options", py.NewDict("include_usage", true))
	if onText == nil {
		onText = func(string) {}
	}
	reply, err := c.send(ctx, py.Dumps(request), onText)
	taken := map[string]bool{"": true}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if taken[call.ID] {
			call.ID = c.host.IDs.New(c.agentID)
		}
		taken[call.ID] = true
	}
	return reply, err
}

func (c *ChatClient) send(ctx context.Context, body string, onText func(string)) (Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := post(ctx, c.url, c.apiKey, body, c.timeout, onText)
		failure, ok := errors.AsType[*ChatError](err)
		if !ok || !failure.Transient || attempt == maxAttempts {
			return reply, err
		}
		delay := RetryDelay(failure.RetryAfter, attempt, c.host.Clock.Now())
		c.host.UI.Note(fmt.Sprintf("%v; trying again in %.1f s", err, delay))
		if err := c.host.Clock.Sleep(ctx, delay); err != nil {
			return Reply{}, err
		}
	}
}

// List gives messages as a JSON array.
func List(messages []Message) []any {
	list := make([]any, len(messages))
	for i, message := range messages {
		list[i] = message
	}
	return list
}
