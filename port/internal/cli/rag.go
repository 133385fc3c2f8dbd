package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

type ragResult interface {
	Dict() *py.Dict
	Report() string
}

func ragCommand(h *host.Host) *cobra.Command {
	usage := exitError{exitUsage, "usage: tai rag stats [--json], or tai rag eval FILE [-k N] [--json]"}
	root := &cobra.Command{
		Use:   "rag",
		Short: "measure the vault and its search",
		RunE:  func(*cobra.Command, []string) error { return usage },
	}
	asJSON := root.PersistentFlags().Bool("json", false, "print JSON")
	verb := func(use, short string, count int, measure func(*vault.Store, []string) (ragResult, error)) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, RunE: func(_ *cobra.Command, words []string) error {
			if len(words) != count {
				return usage
			}
			return printMeasure(h, *asJSON, func(store *vault.Store) (ragResult, error) { return measure(store, words) })
		}}
		root.AddCommand(command)
		return command
	}
	verb("stats", "count what the vault holds", 0, func(store *vault.Store, _ []string) (ragResult, error) {
		return rag.Collect(store)
	})
	var k int
	eval := verb("eval FILE", "score search on queries with known answers", 1, func(store *vault.Store, words []string) (ragResult, error) {
		path := ospath.Join(h.Workspace, words[0])
		questions, err := os.ReadFile(path)
		if err != nil {
			return nil, ospath.Error(err, path)
		}
		return rag.Evaluate(store, py.DecodeReplace(questions), k)
	})
	eval.Long = eval.Short + `. FILE is JSON Lines: {"query": "words", "relevant": ["memory:KEY"]}`
	eval.Flags().IntVarP(&k, "k", "k", rag.DefaultK, "how many results count")
	return root
}

func printMeasure(h *host.Host, asJSON bool, measure func(*vault.Store) (ragResult, error)) error {
	store, err := vault.Open(h, agent.MainID)
	if err != nil {
		return err
	}
	defer store.Close()
	result, err := measure(store)
	if err != nil {
		return err
	}
	if asJSON {
		_, err = fmt.Println(py.Dumps(result.Dict()))
	} else {
		_, err = fmt.Print(result.Report())
	}
	return err
}
