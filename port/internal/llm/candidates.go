package llm

import (
	"net/http"
	"regexp"
	"slices"

	"taidiff/port/py"
)

// The kinds of refusal that have a remedy of their own.
const (
	Overflow = "overflow"
	noTools  = "no-tools"
	noModel  = "no-model"
)

var (
	overflowWords = regexp.MustCompile(`context (length|size|window)|prompt is too long`)
	noToolsWords  = regexp.MustCompile(`not support (tool|function)` +
		`|(tools|tool use|(tool|function) calling) (is|are) not (supported|enabled)|enable-auto-tool-choice`)
)

// OrderCandidates gives each model once: the preferred, fallbacks that the server lists, the others, then the resting.
func OrderCandidates(preferred string, fallbacks, known, resting []string) []string {
	listed, unlisted := partition(fallbacks, known)
	var models []string
	for _, model := range slices.Concat([]string{preferred}, listed, unlisted) {
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	last, first := partition(models, resting)
	return append(first, last...)
}

func partition(models, set []string) (in, out []string) {
	for _, model := range models {
		if slices.Contains(set, model) {
			in = append(in, model)
		} else {
			out = append(out, model)
		}
	}
	return in, out
}

// Kind gives the kind of refusal, or "" for a failure with no remedy of its own.
func (e *ChatError) Kind() string {
	switch message := py.Lower(e.Message); {
	case e.Status == http.StatusRequestEntityTooLarge || e.Code == "context_length_exceeded" || overflowWords.MatchString(message):
		return Overflow
	case e.Status == http.StatusBadRequest && noToolsWords.MatchString(message):
		return noTools
	case e.Status == http.StatusNotFound || e.Code == "model_not_found":
		return noModel
	}
	return ""
}

// mayPass reports whether the same request could succeed later.
func (e *ChatError) mayPass() bool { return e.Transient && e.Kind() == "" }
