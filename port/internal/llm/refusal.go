package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// Refusal is a kind of failure that has a remedy of its own. Any other failure has the kind "".
type Refusal string

// The kinds of refusal.
const (
	Overflow       Refusal = "overflow"
	needsResponses Refusal = "needs-responses"
	noTools        Refusal = "no-tools"
	noModel        Refusal = "no-model"
	noQuota        Refusal = "no-quota"
)

const quotaCode = "insufficient_quota"

// The words of each refusal, in lower case. cases/examples/refusals.jsonl has each provider's whole message.
var (
	overflowWords = regexp.MustCompile(`context (length|size|window)|(prompt|input) is too long|maximum prompt length` +
		`|token count.* exceeds the (maximum|limit)|reduce the length of the messages|exceeded model token limit`)
	responsesWords = regexp.MustCompile(`(use|only supported in) (the )?(/?v1/responses|responses api)`)
	noToolsWords   = regexp.MustCompile(`not support (tool|function)` +
		`|(tools|tool use|(tool|function) calling) (is|are) not (supported|enabled)|enable-auto-tool-choice`)
)

// ChatError is a failed request. Status and Code are the server's, where it gave them.
type ChatError struct {
	Message    string
	Transient  bool
	Status     int
	Code       string
	RetryAfter RetryAfter
}

func (e *ChatError) Error() string { return e.Message }

// Kind says what the failure calls for.
func (e *ChatError) Kind() Refusal {
	message := py.Lower(e.Message)
	switch {
	case e.Status == http.StatusRequestEntityTooLarge, e.Code == "context_length_exceeded",
		overflowWords.MatchString(message):
		return Overflow
	case responsesWords.MatchString(message):
		return needsResponses
	case e.Status == http.StatusBadRequest && noToolsWords.MatchString(message):
		return noTools
	case e.Status == http.StatusNotFound, e.Code == "model_not_found":
		return noModel
	case e.Code == quotaCode:
		return noQuota
	}
	return ""
}

// retryable reports whether the same request could succeed later. It would meet a refusal of a known kind again,
// whatever the status.
func (e *ChatError) retryable() bool { return e.Transient && e.Kind() == "" }

// modelSpecific reports whether another model could answer the same request.
func (e *ChatError) modelSpecific() bool {
	kind := e.Kind()
	return kind == noModel || kind == noQuota || kind == needsResponses || e.retryable()
}

// statusError describes a reply whose status is not 200.
func statusError(status int, header http.Header, raw string) *ChatError {
	body, _ := text.LoadJSON(raw) // If it is not JSON, raw is the message.
	message, code := describeError(body, raw)
	if message != "" {
		message = ": " + message
	}
	return &ChatError{
		Message:    fmt.Sprintf("HTTP %d%s", status, message),
		Transient:  retriesStatus(status, header.Get("X-Should-Retry")),
		Status:     status,
		Code:       code,
		RetryAfter: RetryAfter{Milliseconds: header.Get("Retry-After-Ms"), SecondsOrDate: header.Get("Retry-After")},
	}
}

// streamError describes an error that came under status 200. A prompt that the provider forbids is not sent again.
func streamError(body any, raw string) *ChatError {
	message, code := describeError(body, raw)
	forbidden := code == "invalid_prompt" || strings.Contains(code, "policy")
	return &ChatError{Message: "the server reported: " + message, Transient: !forbidden, Code: code}
}

// describeError gives the message and the code in a server's error body. With no message there, raw serves.
func describeError(body any, raw string) (message, code string) {
	details := text.Member[any](body, "error")
	message = cmp.Or(text.Member[string](body, "error"), text.Member[string](details, "message"))
	// OpenRouter's own message says only that the provider failed, and the provider's words are here.
	cause := py.Strip(text.Member[string](text.Member[any](details, "metadata"), "raw"))
	if message != "" && cause != "" {
		message += ": " + cause
	}
	code = text.Member[string](details, "code")
	if text.Member[string](details, "type") == quotaCode { // OpenAI has a code for each way to run out.
		code = quotaCode
	}
	return text.WellFormed(py.Strip(cmp.Or(message, raw))), code
}
