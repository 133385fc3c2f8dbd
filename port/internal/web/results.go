package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const maxFieldChars = 500

// FormatSearchResults lists the first count results in a SearXNG-style reply that have a URL, each URL once.
func FormatSearchResults(body string, count int) (string, error) {
	reply, err := text.LoadJSON(body)
	if err != nil {
		return "", fmt.Errorf("the search endpoint did not answer in JSON: %w", err)
	}
	results, ok := text.Member[any](reply, "results").([]any)
	if !ok {
		return "", errors.New("the search endpoint's answer has no list of results")
	}
	var urls, entries []string
	for _, result := range results {
		if url := field(result, "url"); url != "" && !slices.Contains(urls, url) && len(urls) < count {
			urls = append(urls, url)
			lines := []string{field(result, "title"), url, field(result, "content")}
			lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
			entries = append(entries, fmt.Sprintf("%d. %s", len(urls), strings.Join(lines, "\n   ")))
		}
	}
	if failed := failedEngines(reply); len(entries) == 0 && failed != "" {
		return "", errors.New("there are no results, and these search engines did not answer: " + failed)
	}
	return cmp.Or(strings.Join(entries, "\n"), "no results"), nil
}

// failedEngines words SearXNG's pairs of an engine and a reason, such as a CAPTCHA.
func failedEngines(reply any) string {
	var engines []string
	for _, item := range text.Member[[]any](reply, "unresponsive_engines") {
		if pair, ok := item.([]any); ok && len(pair) == 2 {
			engines = append(engines, shortText(pair[0])+" ("+shortText(pair[1])+")")
		}
	}
	return shortText(strings.Join(engines, ", "))
}

func field(result any, name string) string { return shortText(text.Member[any](result, name)) }

// shortText gives a string on one line and cut, and "" for any other value.
func shortText(value any) string {
	s, _ := value.(string)
	words := py.Fields(text.WellFormed(s))
	return py.Slice(strings.Join(words, " "), 0, maxFieldChars)
}
