package main

import (
	"context"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

func formatTags(c *serve.Call) (any, error) {
	return text.FormatTags(c.Strs("tags")), nil
}

func normalizeTags(c *serve.Call) (any, error) {
	return valueOrMessage(text.NormalizeTags(c.Strs("texts"))), nil
}

func ftsQuery(c *serve.Call) (any, error) {
	return valueOrMessage(text.FTSQuery(c.Str("text"), c.Str("operator"))), nil
}

func excerpt(c *serve.Call) (any, error) {
	return text.Excerpt(c.Str("text"), c.Int("limit")), nil
}

func rankingMetric(metric func([]string, rag.Grades, int) float64) serve.Func {
	return func(c *serve.Call) (any, error) {
		ranking, relevant, k := c.Strs("ranking"), c.Dict("grades"), c.Int("k")
		grades, err := rag.GradesOf(relevant)
		if err != nil {
			return nil, err
		}
		return metric(ranking, grades, k), nil
	}
}

func meanScore(c *serve.Call) (any, error) {
	var scores []float64
	for _, item := range c.List("scores") {
		score, err := py.Float(item)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	return rag.MeanScore(scores), nil
}

// onNewVault fills a vault from the first argument, in which each note is [kind, key, title, body, tags].
func onNewVault(use func(*vault.Store, *serve.Call) (any, error)) serve.Func {
	return onEmptyVault(func(store *vault.Store, c *serve.Call) (any, error) {
		for _, item := range c.List("notes") {
			row := vault.Row(item.([]any))
			note := vault.Note{Kind: row.Str(0), Key: row.Str(1), Title: row.Str(2), Body: row.Str(3)}
			for _, tag := range row[4].([]any) {
				note.Tags = append(note.Tags, py.Str(tag))
			}
			if _, err := store.SaveNote(note); err != nil {
				return nil, err
			}
		}
		return use(store, c)
	})
}

func searchVault(store *vault.Store, c *serve.Call) (any, error) {
	var results []any
	for _, query := range c.Strs("queries") {
		hits, total, err := store.Search(query, 5, "", "")
		var found []any
		for _, hit := range hits {
			found = append(found, py.NewDict("kind", hit.Kind, "key", hit.Key, "label", hit.Label, "tags", hit.Tags,
				"score", hit.Score, "snippet", hit.Snippet))
		}
		results = append(results, valueOrMessage([]any{found, total}, err))
	}
	return results, nil
}

func ragStats(store *vault.Store, c *serve.Call) (any, error) {
	for _, item := range c.List("links") {
		row := vault.Row(item.([]any))
		if _, err := store.AddEdge(vault.Edge{Subject: row.Str(0), Relation: row.Str(1), Object: row.Str(2)}); err != nil {
			return nil, err
		}
	}
	stats, err := rag.Collect(store)
	if err != nil {
		return nil, err
	}
	return stats.Dict(), nil
}

func retrievalEval(store *vault.Store, c *serve.Call) (any, error) {
	result, err := rag.Evaluate(store, c.Str("questions"), c.Int("k"))
	if err != nil {
		return err.Error(), nil
	}
	return result.Dict(), nil
}

// ragStatsStep answers with what "tai rag stats" prints.
func ragStatsStep(_ context.Context, s *scene, _ *py.Dict) (string, error) {
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	stats, err := rag.Collect(a.Store)
	if err != nil {
		return "", err
	}
	return stats.Report(), nil
}

// ragEvalStep answers with what "tai rag eval" prints.
func ragEvalStep(_ context.Context, s *scene, step *py.Dict) (string, error) {
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	args := agent.Args{Dict: step}
	result, err := rag.Evaluate(a.Store, args.Str("rag_eval"), args.Int("k", rag.DefaultK))
	if err != nil {
		return "", err
	}
	return result.Report(), nil
}
