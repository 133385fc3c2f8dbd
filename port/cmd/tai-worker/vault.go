package main

import (
	"context"
	"os"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py/worker"
)

// onEmptyVault makes a vault for each case.
func onEmptyVault(use func(*vault.Store, *worker.Call) (any, error)) worker.Function {
	return func(c *worker.Call) (any, error) {
		home, err := os.MkdirTemp("", "vault")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(home)
		env := map[string]string{"TAI_HOME": home}
		h := &host.Host{Workspace: home, Env: env, Clock: &world{now: time.Unix(0, 0)}, Ports: &host.Ports{}}
		defer h.Ports.Close()
		store, err := vault.Open(h, agent.MainID)
		if err != nil {
			return nil, err
		}
		defer store.Close()
		return use(store, c)
	}
}

// streamWatcher is a user who also records streamed text.
type streamWatcher struct{ world }

func (w *streamWatcher) Stream(piece string) { w.shown = append(w.shown, []any{"stream", piece}) }

// redactingUI gives what reaches the user. Each action is [hide, note, stream or ask, text].
func redactingUI(store *vault.Store, c *worker.Call) (any, error) {
	user := &streamWatcher{}
	store.Host.UI = user
	ui := store.RedactingHost().UI
	for _, action := range worker.Arg[[][2]string](c, 0, "actions") {
		verb, said := action[0], action[1]
		switch verb {
		case "hide":
			if err := store.HideSecret(text.Secret{Name: "S", Value: said}); err != nil {
				return nil, err
			}
		case "note":
			ui.Note(said)
		case "stream":
			ui.Stream(said)
		case "ask":
			ui.Ask(context.Background(), said)
		}
	}
	return user.shown, nil
}
