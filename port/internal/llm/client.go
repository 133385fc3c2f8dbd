// Package llm is the client of an OpenAI-compatible endpoint. It speaks Chat Completions and the Responses API.
// docs/tai/models.md specifies it.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"taidiff/port/internal/host"
	"taidiff/port/py"
)

const (
	maxErrorChars = 500
	// demotionTime is how long a model that failed is asked last.
	demotionTime = 5 * time.Minute
)

// ChatClient asks the model for one reply, trying again, or another model, where that may help.
type ChatClient struct {
	Settings
	Host        *host.Host
	KnownModels []string
	Deadline    time.Time // by the host's clock; zero if there is none
	Redact      func(string) string

	agentID string
	// What the server's refusals have shown of each model.
	failedAt map[string]time.Time
	toolless map[string]bool
	modelAPI map[string]*api
}

// NewChatClient takes its settings from the host's environment.
func NewChatClient(h *host.Host, agentID string) (*ChatClient, error) {
	settings, err := readSettings(h)
	if err != nil {
		return nil, err
	}
	return &ChatClient{
		Settings: settings,
		Host:     h,
		Redact:   func(s string) string { return s },
		agentID:  agentID,
		failedAt: map[string]time.Time{},
		toolless: map[string]bool{},
		modelAPI: map[string]*api{},
	}, nil
}

// Complete gives a whole reply, in which each call has an id of its own. tools and onText may be nil.
func (c *ChatClient) Complete(
	ctx context.Context, messages []Message, tools []any, onText func(string),
) (Reply, error) {
	if onText == nil {
		onText = func(string) {}
	}
	models := c.candidates()
	for {
		model := models[0]
		api := cmp.Or(c.api, c.modelAPI[model], chatAPI)
		reply, err := c.send(ctx, api, c.body(api, model, messages, tools), onText)
		failure, ok := errors.AsType[*ChatError](err)
		switch {
		case !ok:
			return c.withIDs(reply), err
		case failure.Kind() == needsResponses && c.api == nil && api == chatAPI:
			c.modelAPI[model] = responsesAPI
			c.Host.UI.Note(model + " needs the Responses API; TAI_API=responses starts there")
		case failure.Kind() == noTools && len(tools) > 0 && !c.toolless[model]:
			c.toolless[model] = true
			c.Host.UI.Note(fmt.Sprintf("%v; going on without tools", err))
		case len(models) > 1 && failure.modelSpecific():
			c.failedAt[model] = c.Host.Clock.Now()
			models = models[1:]
			c.Host.UI.Note(fmt.Sprintf("%v; trying the model %s", err, models[0]))
		default:
			return Reply{}, err
		}
	}
}

// TimeLeft gives the time that a wait would leave until the deadline, or fails if it would leave none.
func (c *ChatClient) TimeLeft(after time.Duration) (time.Duration, error) {
	if c.Deadline.IsZero() {
		return math.MaxInt64, nil
	}
	left := c.Deadline.Sub(c.Host.Clock.Now()) - after
	if left <= 0 {
		return 0, errors.New("no answer by the deadline; TAI_DEADLINE sets it")
	}
	return left, nil
}

func (c *ChatClient) candidates() []string {
	var failed []string
	for model, at := range c.failedAt {
		if c.Host.Clock.Now().Sub(at) < demotionTime {
			failed = append(failed, model)
		}
	}
	return OrderCandidates(c.Model, c.fallbacks, c.KnownModels, failed)
}

func (c *ChatClient) body(api *api, model string, messages []Message, tools []any) string {
	extra := c.extraBody
	if len(tools) == 0 || c.toolless[model] {
		tools = nil
		extra = without(extra, "tool_choice", "parallel_tool_calls") // OpenAI refuses these without tools.
	}
	request := api.request(model, messages, tools, extra)
	for key, value := range extra.All() {
		if value == nil {
			request.Delete(key)
		}
	}
	return py.Dumps(request)
}

func (c *ChatClient) withIDs(reply Reply) Reply {
	taken := map[string]bool{"": true}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if taken[call.ID] {
			call.ID = c.Host.IDs.New(c.agentID)
		}
		taken[call.ID] = true
	}
	return reply
}

func (c *ChatClient) send(ctx context.Context, api *api, body string, onText func(string)) (Reply, error) {
	read := func(pieces io.Reader) (Reply, error) { return api.read(pieces, onText) }
	for attempt := 1; ; attempt++ {
		left, err := c.TimeLeft(0)
		if err != nil {
			return Reply{}, err
		}
		timeout := int(math.Ceil(min(float64(c.timeout), left.Seconds())))
		reply, err := exchange(ctx, c.Endpoint, api.path, body, timeout, read)
		failure, ok := errors.AsType[*ChatError](c.shorten(err))
		if !ok || !failure.retryable() || attempt == maxAttempts {
			return reply, err
		}
		seconds := failure.RetryAfter.Delay(attempt, host.UnixSeconds(c.Host.Clock.Now()))
		delay := host.Duration(seconds)
		if _, err := c.TimeLeft(delay); err != nil {
			return Reply{}, err
		}
		c.Host.UI.Note(fmt.Sprintf("%v; trying again in %.1f s", failure, seconds))
		if err := c.Host.Clock.Sleep(ctx, delay); err != nil {
			return Reply{}, err
		}
	}
}

// shorten redacts a failed request's message before it cuts it, which could leave half a secret.
func (c *ChatClient) shorten(err error) error {
	if failure, ok := errors.AsType[*ChatError](err); ok {
		failure.Message = py.Slice(c.Redact(failure.Message), 0, maxErrorChars)
	}
	return err
}
