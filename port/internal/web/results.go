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
	return cmp.Or(strings.Join(entries, "\n"), "no results"), nil
}

func field(result any, name string) string {
	words := py.Fields(text.WellFormed(text.Member[string](result, name)))
	return py.Slice(strings.Join(words, " "), 0, maxFieldChars)
}
