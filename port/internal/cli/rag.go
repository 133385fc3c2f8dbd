package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

type ragResult interface {
	Dict() *py.Dict
	Report() string
}

func ragCommand(h *host.Host, out *output) *cobra.Command {
	const usage = "rag stats [--json], or tai rag eval FILE [-k N] [--json]"
	cmd := &cobra.Command{
		Use:   usage,
		Short: "measure the vault and its search",
		Long: "stats counts what the vault holds. eval scores search on queries with known answers.\n" +
			`FILE is JSON Lines: {"query": "words", "relevant": ["memory:KEY"]}`,
		DisableFlagsInUseLine: true,
	}
	asJSON, k := cmd.Flags().Bool("json", false, "print JSON"), rag.DefaultK
	cmd.Flags().FuncP("k", "k", fmt.Sprintf("how many results count, `N`; %d by default", k), func(value string) (err error) {
		k, err = strconv.Atoi(value) // An int flag would read 010 as octal.
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		stats := slices.Equal(words, []string{"stats"}) && !cmd.Flags().Changed("k")
		if !stats && (len(words) != 2 || words[0] != "eval") {
			return exitError{exitUsage, "usage: tai " + usage}
		}
		store, err := vault.Open(h, agent.MainID)
		if err != nil {
			return err
		}
		defer store.Close()
		var result ragResult
		if stats {
			result, err = rag.Collect(cmd.Context(), store)
		} else {
			result, err = evaluateFile(cmd.Context(), store, posixpath.Join(h.Workspace, words[1]), k)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			out.print(py.Dumps(result.Dict()) + "\n")
		} else {
			out.print(result.Report())
		}
		return nil
	}
	return cmd
}

func evaluateFile(ctx context.Context, store *vault.Store, path string, k int) (ragResult, error) {
	questions, err := awaitAll(ctx, func() ([]byte, error) { return os.ReadFile(path) })
	if err != nil {
		return nil, ospath.Error(err, path)
	}
	return rag.Evaluate(ctx, store, py.DecodeReplace(questions), k)
}
