package supply

import (
	"fmt"

	"taidiff/cases"
	"taidiff/diffrun/internal/report"
	"taidiff/diffrun/internal/suite"
)

// LoadCorpus adds the inputs that --corpus holds to the fixed cases. It leaves out those that the specs now refuse.
func (sup *Supplier) LoadCorpus() error {
	for _, s := range sup.suites {
		searcher, ok := s.(suite.Searcher)
		if !ok || sup.Corpus == "" {
			continue
		}
		plan := s.Plan()
		inputs, err := sup.Corpus.Load(plan.Name)
		if err != nil {
			return err
		}
		problem, _ := searcher.Problem(sup.Seed)
		for _, input := range inputs {
			c, err := cases.FromInput(plan.Name, input)
			if err == nil && problem.Space.Allows(input) {
				c.Origin = cases.Origin{Source: cases.Fixed, Path: sup.Corpus.Path(plan.Name)}
				plan.Fixed = append(plan.Fixed, c)
				sup.states[s].stored = append(sup.states[s].stored, input)
			}
		}
	}
	return nil
}

// Conclude reports what the searches reached, and stores what they kept.
// A shard stores nothing, because the other shards must start from the same inputs as it did.
func (sup *Supplier) Conclude(out *report.Builder, isShard bool) {
	for _, s := range sup.suites {
		name, state := s.Plan().Name, sup.states[s]
		out.AddSearch(name, state.reach, state.stopped)
		if sup.Corpus == "" || isShard || len(state.corpus) == 0 {
			continue
		}
		if err := sup.Corpus.Save(name, state.corpus); err != nil {
			const problem = "cannot keep the corpus: %v; choose another folder with --corpus"
			out.Problems = append(out.Problems, fmt.Sprintf(problem, err))
		}
	}
}
