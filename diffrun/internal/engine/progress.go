package engine

import (
	"fmt"
	"time"
)

const (
	// maxNews bounds the lines that wait to be shown. The report will show those that are dropped.
	maxNews = 256
	// newsDelay is how long news waits. A run that ends by then shows only its report.
	newsDelay = 2 * time.Second
)

// Progress is told now and then how far a run is. It is called from one goroutine at a time.
type Progress interface {
	Progress(text string)
	// News shows a line that stays.
	News(text string)
	// Live reports whether each text replaces the one before.
	Live() bool
}

// watch reports progress until the function that it returns is called.
func (r *run) watch(progress Progress) (stop func()) {
	interval := 10 * time.Second
	if progress.Live() {
		interval = 100 * time.Millisecond
	}
	total := ""
	if r.Time == 0 {
		total = fmt.Sprint(" of ", r.plannedCases())
	}
	ticker := time.NewTicker(interval)
	quit := make(chan struct{})
	go func() {
		defer ticker.Stop()
		var news chan string
		delay := time.After(newsDelay)
		for {
			select {
			case <-delay:
				news = r.news
			case text := <-news:
				progress.News(text)
			case <-quit:
				return
			case <-ticker.C:
				text, _ := r.status.Load().(string)
				if text == "" {
					text = fmt.Sprintf("%d%s cases, %d differ", r.done.Load(), total, r.differing.Load())
					if searched := r.supplier.Searched.Load(); searched > 0 {
						text += fmt.Sprintf("; %d searched", searched)
					}
				}
				progress.Progress(text)
			}
		}
	}()
	return func() { quit <- struct{}{} }
}

// tell shows the user a line before the report. It never waits.
func (r *run) tell(text string) {
	select {
	case r.news <- text:
	default:
	}
}

// plannedCases returns about how many cases this shard will run.
func (r *run) plannedCases() int {
	const maxSeeds = 1 << 20 // More could overflow the count.
	seeds := int(min(r.LastSeed-r.Seed, maxSeeds) + 1)
	total := 0
	for _, s := range r.suites {
		plan := s.Plan()
		total += len(plan.Saved) + len(plan.Fixed) + plan.Generated*seeds
	}
	return total / r.Shards
}
