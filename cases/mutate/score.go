package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// mutantSet is a list of mutants that gets one score. They are tried in order until limit of them have compiled.
type mutantSet struct {
	name        string
	mutants     []mutant
	limit       int
	mustCompile bool
}

type score struct{ caught, tried int }

func (s score) percent() float64 {
	if s.tried == 0 {
		return 100
	}
	return 100 * float64(s.caught) / float64(s.tried)
}

// score tries a set, and lists the survivors.
func (box *sandbox) score(ctx context.Context, s *survey, set mutantSet) (score, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	survived := make([]bool, len(set.mutants))
	tried := 0
	for i := 0; i < len(set.mutants) && tried < set.limit && ctx.Err() == nil; i++ {
		m := set.mutants[i]
		bin, err := box.build(ctx, &m)
		if errors.Is(err, errNoCompile) && !set.mustCompile {
			continue
		}
		tried++
		group.Go(func() error {
			parts := s.reaching(m)
			caughtBy := ""
			if err == nil {
				caughtBy, err = box.compare(ctx, bin, parts, 1)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", m, err)
			}
			outcome := caughtBy
			if caughtBy == "" {
				survived[i] = true
				outcome = fmt.Sprintf("SURVIVED the %d conversations and function suites that may reach it", len(parts))
			}
			fmt.Printf("%s\n    %s\n", m, outcome)
			return os.RemoveAll(bin)
		})
	}
	if err := group.Wait(); err != nil || tried == 0 {
		return score{}, err
	}
	var survivors []mutant
	for i, m := range set.mutants {
		if survived[i] {
			survivors = append(survivors, m)
		}
	}
	slices.SortFunc(survivors, func(a, b mutant) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.at.line-b.at.line)
	})
	for _, m := range survivors {
		fmt.Println("survivor:", m)
	}
	result := score{tried - len(survivors), tried}
	fmt.Printf("%s: %d of %d caught (%.1f%%)\n", set.name, result.caught, tried, result.percent())
	return result, nil
}
