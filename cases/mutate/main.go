// Command mutate plants one bug at a time in the port, and asks whether the differential run alone notices.
// It runs in the checkout's root, and changes nothing there.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

const planFile = "cases/mutate/mutate.toml"

type options struct {
	slips, sample int
	seed          uint64
	minScore      float64
	python        string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var o options
	cmd := &cobra.Command{
		Use: "mutate [-- FLAGS OF DIFFRUN]", Short: "Plant bugs in the port, and list those that a run misses", SilenceUsage: true,
		RunE: func(_ *cobra.Command, flags []string) error { return o.run(ctx, flags) },
	}
	cmd.Flags().IntVar(&o.slips, "slips", 1000, "try at most this many of the porters' slips")
	cmd.Flags().IntVar(&o.sample, "sample", 150, "try this many random mutants that compile")
	cmd.Flags().Uint64Var(&o.seed, "seed", 1, "the seed of the sample")
	cmd.Flags().Float64Var(&o.minScore, "min-score", 90, "fail if a smaller percentage of the sample is caught")
	cmd.Flags().StringVar(&o.python, "python", "python3", "the Python program")
	err := cmd.Execute()
	if stop(); err != nil {
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context, flags []string) error {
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
	dir, err := os.MkdirTemp("", "mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c, err := newCage(ctx, dir, o.python, flags)
	if err != nil {
		return err
	}
	// If the port as it is did not pass in the cage, every mutant would look caught.
	if noticed, err := c.try(ctx, nil); err != nil || noticed != "" {
		return errors.Join(err, fmt.Errorf("the port does not pass with no bug planted: %s", noticed))
	}
	slipScore, err := c.score(ctx, "slips", slips, o.slips, false)
	if err != nil {
		return err
	}
	sampleScore, err := c.score(ctx, fmt.Sprintf("mutants (seed %d, of %d)", o.seed, len(random)), random, o.sample, true)
	if err == nil && (slipScore < 100 || sampleScore < o.minScore) {
		err = fmt.Errorf("want every slip and %g%% of the sample caught", o.minScore)
	}
	return err
}

func (c *cage) try(ctx context.Context, m *mutant) (string, error) {
	if err := c.build(ctx, m); err != nil {
		return "", err
	}
	return c.run(ctx)
}

// score tries up to limit mutants, lists the survivors, and returns the percentage caught.
func (c *cage) score(ctx context.Context, name string, mutants []mutant, limit int, mayNotCompile bool) (float64, error) {
	var survivors []mutant
	tried := 0
	for i := 0; i < len(mutants) && tried < limit; i++ {
		noticed, err := c.try(ctx, &mutants[i])
		switch {
		case mayNotCompile && errors.Is(err, errNoCompile):
			continue
		case err != nil:
			return 0, fmt.Errorf("%s: %w", mutants[i], err)
		case noticed == "":
			survivors, noticed = append(survivors, mutants[i]), "SURVIVED"
		}
		tried++
		fmt.Printf("%s\n    %s\n", mutants[i], noticed)
	}
	if tried == 0 {
		return 100, nil
	}
	for _, m := range survivors {
		fmt.Println("survivor:", m)
	}
	score := 100 * float64(tried-len(survivors)) / float64(tried)
	fmt.Printf("%s: %d of %d caught (%.1f%%)\n", name, tried-len(survivors), tried, score)
	return score, nil
}
