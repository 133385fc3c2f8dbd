package llm

import (
	"context"
	"fmt"
	"io"
	"slices"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

// ListModels gives the ids that the server lists, sorted.
func (c *ChatClient) ListModels(ctx context.Context) ([]string, error) {
	url := c.Endpoint.BaseURL + "/models"
	body, err := exchange(ctx, c.Endpoint, "/models", "", c.timeout, io.ReadAll)
	if err != nil {
		return nil, c.shorten(err)
	}
	listing, err := text.LoadJSON(py.DecodeReplace(body))
	if err != nil {
		return nil, fmt.Errorf("the reply from %s is not JSON: %w", url, err)
	}
	var models []string
	for _, entry := range text.Member[[]any](listing, "data") {
		if id := text.Member[string](entry, "id"); id != "" {
			models = append(models, text.WellFormed(id))
		}
	}
	if len(models) == 0 {
		return nil, fmt.Errorf("the reply from %s lists no models", url)
	}
	slices.Sort(models)
	return slices.Compact(models), nil
}
