package model

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// A start-up call is a request to a model's server that takes no reply from the script, such as for the list of
// models. Its response depends only on what the request means, and not on how its JSON is spelt. It is recorded and
// compared as a page is, and a page of the script takes its place.

const (
	listedModel   = "scripted"
	contextTokens = 131_072
	outputTokens  = 8192
)

// startupCall is one such request.
type startupCall struct {
	*http.Request
	fields wire.Object
}

// startupRoutes are matched against the method, a space and the path. The first that fits answers.
var startupRoutes = []struct {
	route  *regexp.Regexp
	answer func(c startupCall) (jsonText, error)
}{
	{regexp.MustCompile(`^GET .*/models$`), listModels},
	{regexp.MustCompile(`^GET .*/models/.+$`), getModel},
	{regexp.MustCompile(`^POST .*/messages/count_tokens$`), countMessageTokens},
	{regexp.MustCompile(`^POST .*/responses/input_tokens$`), countResponseTokens},
	{regexp.MustCompile(`^POST .*:countTokens$`), countGeminiTokens},
	{regexp.MustCompile(`^POST .*/api/embed$`), embedOllama},
	{regexp.MustCompile(`^POST .*/api/embeddings$`), embedOllamaPrompt},
	{regexp.MustCompile(`^POST .*/embeddings$`), embedOpenAI},
	{regexp.MustCompile(`^POST .*:embedContent$`), embedGemini},
	{regexp.MustCompile(`^POST .*:batchEmbedContents$`), embedGeminiBatch},
	{regexp.MustCompile(`^GET .*/api/(tags|ps)$`), listOllamaModels},
	{regexp.MustCompile(`^POST .*/api/show$`), showOllamaModel},
	{regexp.MustCompile(`^POST .*/api/(chat|generate)$`), loadOllamaModel},
	{regexp.MustCompile(`^POST .*/api/pull$`), always(object("status", "success"))},
	{regexp.MustCompile(`^GET .*/api/version$`), always(object("version", "0.40.0"))},
	{regexp.MustCompile(`^HEAD $`), always("")}, // Ollama's heartbeat
}

func always(body jsonText) func(startupCall) (jsonText, error) {
	return func(startupCall) (jsonText, error) { return body, nil }
}

// startupPage returns the response to a start-up call, or nil if the request is none.
func startupPage(r *http.Request, body []byte) *cases.Page {
	route := r.Method + " " + strings.TrimSuffix(r.URL.Path, "/")
	for _, known := range startupRoutes {
		if !known.route.MatchString(route) {
			continue
		}
		c := startupCall{Request: r, fields: parseObject(body)}
		page := &cases.Page{Headers: map[string]string{"Content-Type": jsonType}}
		answer, err := known.answer(c)
		if r.Method == http.MethodPost && c.fields == nil {
			err = errNoObject
		}
		if err != nil {
			page.Status = http.StatusBadRequest
			answer = c.vendor().failure(page.Status, err.Error())
		}
		page.Body = string(answer)
		return page
	}
	return nil
}

// vendor returns an API of the vendor that the client takes the server for. Three of them share the path /models.
func (c startupCall) vendor() *api {
	switch {
	case c.Header.Get("Anthropic-Version") != "":
		return messagesAPI
	case c.Header.Get("X-Goog-Api-Key") != "" || c.URL.Query().Has("key"):
		return geminiAPI
	case strings.HasPrefix(c.URL.Path, "/api/") && !strings.Contains(c.URL.Path, "/v1/"):
		return ollamaChatAPI
	}
	return chatAPI
}

func describeModel(vendor *api, name string) jsonText {
	switch vendor {
	case messagesAPI:
		return object("type", "model", "id", name, "display_name", name, "created_at", createdText,
			"lifecycle", "active", "max_input_tokens", contextTokens, "max_tokens", outputTokens)
	case geminiAPI:
		return object("name", "models/"+name, "displayName", name, "version", "001",
			"inputTokenLimit", contextTokens, "outputTokenLimit", outputTokens,
			"supportedGenerationMethods", jsonText(`["generateContent","countTokens","embedContent"]`))
	}
	return object("id", name, "object", "model", "created", created, "owned_by", "diffrun")
}

func listModels(c startupCall) (jsonText, error) {
	models := array(describeModel(c.vendor(), listedModel))
	switch c.vendor() {
	case messagesAPI:
		return object("data", models, "has_more", false, "first_id", listedModel, "last_id", listedModel), nil
	case geminiAPI:
		return object("models", models), nil
	}
	return object("object", "list", "data", models), nil
}

// getModel knows a model of any name.
func getModel(c startupCall) (jsonText, error) {
	_, name, _ := strings.Cut(c.URL.Path, "/models/")
	return describeModel(c.vendor(), name), nil
}

// countTokens takes every four code points in the strings of a value for a token.
func countTokens(v wire.Value) int {
	codePoints := 0
	anyString(v, func(text string) bool {
		codePoints += utf8.RuneCountInString(text)
		return false
	})
	return (codePoints + 3) / 4
}

func countMessageTokens(c startupCall) (jsonText, error) {
	return object("input_tokens", countTokens(c.fields)), nil
}

func countResponseTokens(c startupCall) (jsonText, error) {
	return object("object", "response.input_tokens", "input_tokens", countTokens(c.fields)), nil
}

func countGeminiTokens(c startupCall) (jsonText, error) {
	return object("totalTokens", countTokens(c.fields)), nil
}

var ollamaDetails = object("format", "gguf", "family", "llama", "families", jsonText(`["llama"]`),
	"parameter_size", "1B", "quantization_level", "Q4_0")

func listOllamaModels(startupCall) (jsonText, error) {
	const name = listedModel + ":latest"
	return object("models", array(object("name", name, "model", name, "modified_at", createdText, "size", 1<<30,
		"digest", fmt.Sprintf("%064d", 0), "details", ollamaDetails))), nil
}

func showOllamaModel(startupCall) (jsonText, error) {
	return object("template", "{{ .Prompt }}", "details", ollamaDetails,
		"model_info", object("general.architecture", "llama", "llama.context_length", contextTokens),
		"capabilities", jsonText(`["completion","tools","thinking"]`), "modified_at", createdText), nil
}

// loadsOllamaModel reports whether a request has nothing for the model to answer, which Ollama takes as an order to
// load or unload it.
func loadsOllamaModel(q *query) bool {
	return q.api == ollamaChatAPI && len(q.items) == 0 || q.api == ollamaGenerateAPI && q.firstUserText() == ""
}

func loadOllamaModel(c startupCall) (jsonText, error) {
	form := ollamaGenerate
	if path.Base(c.URL.Path) == "chat" {
		form = ollamaChat
	}
	reason := "load"
	if keep := fmt.Sprint(c.fields.Get("keep_alive")); keep == "0" || keep == "0s" {
		reason = "unload"
	}
	model := cmp.Or(stringField(c.fields, "model"), listedModel)
	return form.response(model, "", nil, "done", true, "done_reason", reason), nil
}
