// Package llm is the client of an OpenAI-compatible chat endpoint.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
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
	maxErrorChars  = 500
	restSeconds    = 300
)

var (
	baseURLForm = regexp.MustCompile(`^https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:/[!-~]*)?$`)
	apiKeyForm  = regexp.MustCompile(`^[ -~]*$`)
)

// ChatClient asks the model for one reply, trying again, or another model, where that may help.
type ChatClient struct {
	Model       string
	BaseURL     string
	KnownModels []string
	Deadline    float64 // by the host's clock
	Redact      func(string) string

	Host            *host.Host
	agentID, apiKey string
	timeout         int
	fallbacks       []string
	failedAt        map[string]float64
	toolless        map[string]bool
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
		Model:     py.FSDecode(cmp.Or(h.Env["TAI_MODEL"], defaultModel)),
		BaseURL:   strings.TrimRight(baseURL, "/"),
		Deadline:  math.Inf(1),
		Redact:    func(s string) string { return s },
		fallbacks: py.Fields(strings.ReplaceAll(py.FSDecode(h.Env["TAI_FALLBACK_MODELS"]), ",", " ")),
		failedAt:  map[string]float64{},
		toolless:  map[string]bool{},
		Host:      h,
		agentID:   agentID,
		apiKey:    apiKey,
		timeout:   timeout,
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
	if onText == nil {
		onText = func(string) {}
	}
	for models := c.candidates(); ; {
		model := models[0]
		reply, err := c.send(ctx, c.body(model, messages, tools), onText)
		failure, ok := errors.AsType[*ChatError](err)
		switch {
		case !ok:
			return c.withIDs(reply), err
		case failure.Kind() == noTools && len(tools) > 0 && !c.toolless[model]:
			c.toolless[model] = true
			c.Host.UI.Note(fmt.Sprintf("%v; going on without tools", err))
		case len(models) > 1 && (failure.Kind() == noModel || failure.mayPass()):
			c.failedAt[model] = c.Host.Clock.Now()
			models = models[1:]
			c.Host.UI.Note(fmt.Sprintf("%v; trying the model %s", err, models[0]))
		default:
			return Reply{}, err
		}
	}
}

// TimeLeft gives the seconds that a wait would leave until the deadline, or fails if it would leave none.
func (c *ChatClient) TimeLeft(after float64) (float64, error) {
	left := c.Deadline - c.Host.Clock.Now() - after
	if left <= 0 {
		return 0, errors.New("no answer by the deadline; TAI_DEADLINE sets it")
	}
	return left, nil
}

func (c *ChatClient) candidates() []string {
	var resting []string
	for model, at := range c.failedAt {
		if c.Host.Clock.Now() < at+restSeconds {
			resting = append(resting, model)
		}
	}
	return OrderCandidates(c.Model, c.fallbacks, c.KnownModels, resting)
}

func (c *ChatClient) body(model string, messages []Message, tools []any) string {
	request := py.NewDict("model", model, "messages", List(messages))
	if len(tools) > 0 && !c.toolless[model] {
		request.Set("tools", tools)
		request.Set("tool_choice", "auto")
	}
	request.Set("stream", true)
	request.Set("stream_options", py.NewDict("include_usage", true))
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

func (c *ChatClient) send(ctx context.Context, body string, onText func(string)) (Reply, error) {
	read := func(pieces io.Reader) (Reply, error) { return ReadReply(pieces, onText) }
	for attempt := 1; ; attempt++ {
		left, err := c.TimeLeft(0)
		if err != nil {
			return Reply{}, err
		}
		timeout := int(math.Ceil(min(float64(c.timeout), left)))
		reply, err := exchange(ctx, c.BaseURL+"/chat/completions", c.apiKey, body, timeout, read)
		failure, ok := errors.AsType[*ChatError](c.shorten(err))
		if !ok || !failure.mayPass() || attempt == maxAttempts {
			return reply, err
		}
		delay := RetryDelay(failure.RetryAfter, attempt, c.Host.Clock.Now())
		if _, err := c.TimeLeft(delay); err != nil {
			return Reply{}, err
		}
		c.Host.UI.Note(fmt.Sprintf("%v; trying again in %.1f s", failure, delay))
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

// List gives messages as a JSON array.
func List(messages []Message) []any {
	list := make([]any, len(messages))
	for i, message := range messages {
		list[i] = message
	}
	return list
}
