package main

import (
	"context"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

func normalizeTags(texts []string) any { return valueOrMessage(text.NormalizeTags(texts)) }

func ftsQuery(s, operator string) any { return valueOrMessage(text.FTSQuery(s, operator)) }

func rankingMetric(metric func([]string, rag.Grades, int) float64) worker.Function {
	return func(c *worker.Call) (any, error) {
		grades, err := rag.GradesOf(worker.Arg[*py.Dict](c, 1, "grades"))
		if err != nil {
			return nil, err
		}
		return metric(worker.Arg[[]string](c, 0, "ranking"), grades, worker.Arg[int](c, 2, "k")), nil
	}
}

func meanScore(items []any) (any, error) {
	var scores []float64
	for _, item := range items {
		score, err := py.Float(item)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	return rag.MeanScore(scores), nil
}

// onNewVault fills a vault from the first argument, in which each note is [kind, key, title, body, tags].
func onNewVault(use func(*vault.Store, *worker.Call) (any, error)) worker.Function {
	return onEmptyVault(func(store *vault.Store, c *worker.Call) (any, error) {
		for _, row := range worker.Arg[[]vault.Row](c, 0, "notes") {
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

func searchVault(store *vault.Store, c *worker.Call) (any, error) {
	var results []any
	for _, query := range worker.Arg[[]string](c, 1, "queries") {
		result, err := store.Search(context.Background(), query, 5, "", "")
		var found []any
		for _, hit := range result.Hits {
			found = append(found, py.NewDict("kind", hit.Kind, "key", hit.Key, "label", hit.Label, "tags", hit.Tags,
				"score", hit.Score, "snippet", hit.Snippet))
		}
		results = append(results, valueOrMessage([]any{found, result.Total}, err))
	}
	return results, nil
}

func ragStats(store *vault.Store, c *worker.Call) (any, error) {
	for _, row := range worker.Arg[[]vault.Row](c, 1, "links") {
		edge := vault.Edge{Subject: row.Str(0), Relation: row.Str(1), Object: row.Str(2)}
		if _, err := store.AddEdge(edge); err != nil {
			return nil, err
		}
	}
	stats, err := rag.Collect(context.Background(), store)
	if err != nil {
		return nil, err
	}
	return stats.Dict(), nil
}

func retrievalEval(store *vault.Store, c *worker.Call) (any, error) {
	result, err := rag.Evaluate(context.Background(), store, worker.Arg[string](c, 1, "questions"),
		worker.Arg[int](c, 2, "k"))
	if err != nil {
		return err.Error(), nil
	}
	return result.Dict(), nil
}

// ragStatsStep answers with what "tai rag stats" prints.
func ragStatsStep(ctx context.Context, s *scene, _ *py.Dict) (string, error) {
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	stats, err := rag.Collect(ctx, a.Store)
	if err != nil {
		return "", err
	}
	return stats.Report(), nil
}

// ragEvalStep answers with what "tai rag eval" prints.
func ragEvalStep(ctx context.Context, s *scene, step *py.Dict) (string, error) {
	a, err := s.agent()
	if err != nil {
		return "", err
	}
	args := agent.Args{Dict: step}
	result, err := rag.Evaluate(ctx, a.Store, args.Str("rag_eval"), args.Int("k", rag.DefaultK))
	if err != nil {
		return "", err
	}
	return result.Report(), nil
}
