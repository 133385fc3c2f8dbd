package toolreg

import (
	"cmp"
	"math/big"
	"slices"

	"taidiff/port/py"
)

const minStrata = 2

// Run is an entry of the run log. Stratum is the month in UTC, as YYYY-MM.
type Run struct {
	Tool, Stratum string
	Ran, Failed   bool
	DurationMS    int64
}

// Proposal names a tool that someone should look at. Nothing is changed for them.
type Proposal struct {
	Subject, Kind, Metric string
	Observed, Threshold   float64
	Strata                int
}

// ParseRuns reads the text of a run log.
func ParseRuns(source string) (runs []Run, err error) {
	document, err := loadDocument(source)
	required[[]any](place{document, "the log", &err})
	for _, p := range items[*py.Dict](place{document, "runs", &err}) {
		duration := p.member("duration_ms")
		milliseconds := int64(duration.number())
		runs = append(runs, Run{
			optional[string](p.member("tool")), optional[string](p.member("stratum")),
			optional[bool](p.member("ran")), optional[bool](p.member("failed")), milliseconds,
		})
		optional[*big.Int](duration)
	}
	return runs, err
}

// Proposals gives the KPIs that are strictly past their thresholds on runs from at least two months.
func (r Registry) Proposals(runs []Run) (proposals []Proposal) {
	for _, tool := range r.Tools {
		for _, kpi := range tool.KPIs {
			observed, strata := measure(runs, tool.ID, kpi.Metric)
			past := kpi.Direction == "above" && observed > kpi.Threshold ||
				kpi.Direction == "below" && observed < kpi.Threshold
			if past && strata >= minStrata {
				proposals = append(proposals, Proposal{tool.ID, "tool", kpi.Metric, observed, kpi.Threshold, strata})
			}
		}
	}
	slices.SortStableFunc(proposals, func(a, b Proposal) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Metric, b.Metric))
	})
	return proposals
}

func measure(runs []Run, tool, metric string) (observed float64, strata int) {
	months, count, total := map[string]bool{}, int64(0), new(big.Int)
	for _, run := range runs {
		if run.Tool == tool && (metric == "run_failure" && run.Failed || metric == "run_duration_ms" && run.Ran) {
			months[run.Stratum] = true
			count++
			total.Add(total, big.NewInt(run.DurationMS))
		}
	}
	observed = float64(count)
	if metric == "run_duration_ms" && count > 0 {
		observed, _ = new(big.Rat).SetFrac(total, big.NewInt(count)).Float64()
	}
	return observed, len(months)
}
