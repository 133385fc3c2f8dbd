// Command mutate plants one bug at a time in the port, and asks whether the differential run alone notices.
// It runs in the checkout's root, and changes nothing there.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	planFile     = "cases/mutate/mutate.toml"
	adaptersFile = "cases/adapters.txt"
)

type options struct {
	slips, sample uint
	cases         int
	seed          uint64
	minScore      float64
	python        string
	at            []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(),
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	var o options
	cmd := &cobra.Command{
		Use:          "mutate",
		Args:         cobra.NoArgs,
		Short:        "Plant bugs in the port, and list those that a run misses",
		SilenceUsage: true,
		RunE:         func(_ *cobra.Command, _ []string) error { return o.run(ctx) },
	}
	cmd.Flags().UintVar(&o.slips, "slips", 1000, "try at most this many of the porters' slips")
	cmd.Flags().UintVar(&o.sample, "sample", 150, "try this many random mutants that compile")
	cmd.Flags().IntVar(&o.cases, "cases", -1, "generated cases in each suite, in place of those of a default run")
	cmd.Flags().Uint64Var(&o.seed, "seed", 1, "the seed of the sample")
	cmd.Flags().Float64Var(&o.minScore, "min-score", 90, "fail if a smaller percentage of the sample is caught")
	cmd.Flags().StringVar(&o.python, "python", "python3", "the Python program")
	cmd.Flags().StringSliceVar(&o.at, "at", nil, "only the mutants at this `FILE` or FILE:LINE, as survivors are listed")
	err := cmd.Execute()
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) error {
	if o.slips == 0 && o.sample == 0 {
		return errors.New("--slips and --sample are both 0, so there is nothing to try")
	}
	var flags []string
	if o.cases >= 0 {
		flags = []string{fmt.Sprint("--cases=", o.cases)}
	}
	p, err := loadPlan(planFile)
	if err != nil {
		return err
	}
	slips, err := p.slips()
	if err != nil {
		return err
	}
	random, err := p.shuffled(o.seed)
	if err != nil {
		return err
	}
	for _, at := range o.at {
		if len(options{at: []string{at}}.chosen(slices.Concat(slips, random))) == 0 {
			return fmt.Errorf("--at %s: no mutant is there; "+
				"want a FILE or FILE:LINE of the agent core, from the checkout's root", at)
		}
	}
	dir, err := os.MkdirTemp("", "mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	box, err := newSandbox(ctx, dir, o.python, flags)
	if err != nil {
		return err
	}
	s, err := box.takeSurvey(ctx)
	if err == nil {
		err = box.checkUnmutated(ctx, s)
	}
	if err != nil {
		return err
	}
	random = o.chosen(random)
	slipScore, err := box.score(ctx, s, mutantSet{
		name: "slips", mutants: o.chosen(slips), limit: int(o.slips), mustCompile: true,
	})
	if err != nil {
		return err
	}
	sampleScore, err := box.score(ctx, s, mutantSet{
		name: fmt.Sprintf("mutants (seed %d, of %d)", o.seed, len(random)), mutants: random, limit: int(o.sample),
	})
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(ctx.Err(), err)
	case slipScore.tried+sampleScore.tried == 0 || o.at == nil && sampleScore.tried < int(o.sample):
		return fmt.Errorf("only %d mutants of the sample compiled", sampleScore.tried)
	case slipScore.percent() < 100 || sampleScore.percent() < o.minScore:
		return fmt.Errorf("want every slip and %g%% of the sample caught", o.minScore)
	}
	return nil
}

// checkUnmutated demands that the port as it is passes in the sandbox. If it did not, every mutant would look caught.
func (box *sandbox) checkUnmutated(ctx context.Context, s *survey) error {
	bin, err := box.build(ctx, nil)
	if err != nil {
		return err
	}
	caughtBy, err := box.compare(ctx, bin, s.parts, runtime.GOMAXPROCS(0))
	if err == nil && caughtBy != "" {
		err = fmt.Errorf("the port does not pass with no bug planted: %s", caughtBy)
	}
	return err
}

// chosen returns the mutants that --at selects, or all of them without that flag.
func (o options) chosen(all []mutant) []mutant {
	return slices.DeleteFunc(slices.Clone(all), func(m mutant) bool {
		return o.at != nil && !slices.Contains(o.at, m.file) && !slices.Contains(o.at, fmt.Sprint(m.file, ":", m.at.line))
	})
}
