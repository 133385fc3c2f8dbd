package agent

import (
	"context"
	"slices"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/vault"
)

// UpdateModels fetches and stores the server's list of models, by which fallbacks are ordered, and gives it with
// what changed. A failure leaves the old one.
func UpdateModels(ctx context.Context, h *host.Host) (string, error) {
	client, err := llm.NewChatClient(h, MainID)
	if err != nil {
		return "", err
	}
	models, err := client.ListModels(ctx)
	if err != nil {
		return "", err
	}
	store, err := vault.Open(h, MainID)
	if err != nil {
		return "", err
	}
	defer store.Close()
	before, err := store.KnownModels(client.Endpoint.BaseURL)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, model := range models {
		if !slices.Contains(before, model) {
			model += " (new)"
		}
		lines = append(lines, model)
	}
	for _, model := range before {
		if !slices.Contains(models, model) {
			lines = append(lines, model+" (gone)")
		}
	}
	if !slices.Contains(models, client.Model) {
		lines = append(lines, "The server does not list "+client.Model+"; TAI_MODEL chooses another.")
	}
	return strings.Join(lines, "\n"), store.SetModels(client.Endpoint.BaseURL, models)
}
