package rag

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// DefaultK is how many results count unless the user says otherwise.
const DefaultK = 10

const (
	maxK       = 100
	maxGrade   = 100
	queryShown = 60
)

// Scores are those of one query, or their means.
type Scores struct{ Recall, MRR, NDCG float64 }

// QueryScore is how one query fared.
type QueryScore struct {
	Query             string
	Retrieved, Missed []string
	Scores
}

// RetrievalEval is how search fared on queries whose right answers are known.
type RetrievalEval struct {
	K int
	Scores
	Queries []QueryScore
}

// Evaluate takes JSON Lines: {"query": text, "relevant": [ref, ...] or {ref: grade, ...}}.
func Evaluate(ctx context.Context, store *vault.Store, questions string, k int) (*RetrievalEval, error) {
	if k < 1 || k > maxK {
		return nil, fmt.Errorf("k must be from 1 to %d, not %d", maxK, k)
	}
	if err := store.UpdateSearchIndex(ctx); err != nil {
		return nil, err
	}
	e := &RetrievalEval{K: k}
	var recalls, mrrs, ndcgs []float64
	for i, line := range strings.Split(strings.TrimPrefix(questions, "\ufeff"), "\n") {
		if py.Strip(line) == "" {
			continue
		}
		score, err := scoreLine(ctx, store, line, k)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		e.Queries = append(e.Queries, score)
		recalls, mrrs, ndcgs = append(recalls, score.Recall), append(mrrs, score.MRR), append(ndcgs, score.NDCG)
	}
	if len(e.Queries) == 0 {
		return nil, errors.New("there are no queries")
	}
	e.Scores = Scores{MeanScore(recalls), MeanScore(mrrs), MeanScore(ndcgs)}
	return e, nil
}

// Dict gives the scores as a JSON object.
func (e *RetrievalEval) Dict() *py.Dict {
	var queries []any
	for _, q := range e.Queries {
		queries = append(queries, py.NewDict("query", q.Query, "retrieved", q.Retrieved, "missed", q.Missed,
			"recall", q.Recall, "mrr", q.MRR, "ndcg", q.NDCG))
	}
	return py.NewDict("k", e.K, "recall", e.Recall, "mrr", e.MRR, "ndcg", e.NDCG, "queries", queries)
}

// Report gives a table with a row for each query, and the means.
func (e *RetrievalEval) Report() string {
	lines := []string{"recall    MRR       nDCG      query"}
	for _, q := range e.Queries {
		lines = append(lines, q.row(text.Excerpt(q.Query, queryShown)))
		for _, ref := range q.Missed {
			lines = append(lines, fmt.Sprintf("%30s  missed %s", "", ref))
		}
	}
	lines = append(lines, e.row(fmt.Sprintf("mean of %d at k = %d", len(e.Queries), e.K)))
	return text.Printable(strings.Join(lines, "\n") + "\n")
}

func (s Scores) row(label string) string {
	return fmt.Sprintf("%.6f  %.6f  %.6f  %s", s.Recall, s.MRR, s.NDCG, label)
}

func scoreLine(ctx context.Context, store *vault.Store, line string, k int) (QueryScore, error) {
	question, err := text.LoadJSON(line)
	if err != nil {
		return QueryScore{}, err
	}
	query, ok := text.Member[any](question, "query").(string)
	if !ok {
		return QueryScore{}, errors.New(`it must be an object whose "query" is a string`)
	}
	relevant := relevantOf(question)
	grades, err := GradesOf(relevant)
	if err != nil {
		return QueryScore{}, err
	}
	q := QueryScore{Query: store.Redact(query)}
	found, err := store.Search(ctx, q.Query, k, "", "")
	if err != nil {
		return QueryScore{}, err
	}
	for _, hit := range found.Hits {
		q.Retrieved = append(q.Retrieved, hit.Ref())
	}
	for _, ref := range relevant.Keys() {
		if err := checkRef(store, ref); err != nil {
			return QueryScore{}, err
		}
		if !slices.Contains(q.Retrieved, ref) {
			q.Missed = append(q.Missed, ref)
		}
	}
	q.Scores = Scores{
		RecallAtK(q.Retrieved, grades, k),
		ReciprocalRank(q.Retrieved, grades, k),
		NDCGAtK(q.Retrieved, grades, k),
	}
	return q, nil
}

// checkRef refuses a misspelt reference, which would pass for a failure of the search.
func checkRef(store *vault.Store, ref string) error {
	rows, err := store.Query("SELECT 1 FROM search_index_entries WHERE ref = ?", ref)
	if err == nil && (ref == "" || len(rows) == 0) {
		return fmt.Errorf("the vault has no %s; write memory:KEY, record:KEY or message:NUMBER", py.Repr(ref))
	}
	return err
}

// relevantOf gives each reference of a list the grade 1. It is empty if "relevant" has neither form.
func relevantOf(question any) *py.Dict {
	if graded := text.Member[*py.Dict](question, "relevant"); graded != nil {
		return graded
	}
	relevant := py.NewDict()
	for _, item := range text.Member[[]any](question, "relevant") {
		ref, ok := item.(string)
		if !ok {
			return nil
		}
		relevant.Set(ref, big.NewInt(1))
	}
	return relevant
}

// GradesOf checks a JSON object of grades.
func GradesOf(relevant *py.Dict) (Grades, error) {
	if relevant.Len() == 0 {
		return nil, errors.New(`"relevant" must be a list of references, or an object of grades, and not empty`)
	}
	grades := Grades{}
	for ref, value := range relevant.All() {
		grade, ok := value.(*big.Int)
		if !ok || grade.Sign() < 1 || grade.Cmp(big.NewInt(maxGrade)) > 0 {
			return nil, fmt.Errorf("the grade of %s must be a whole number from 1 to %d", py.Repr(ref), maxGrade)
		}
		grades[ref] = int(grade.Int64())
	}
	return grades, nil
}
