package shrink

import "slices"

const (
	// cut tries runs of up to smallRun items in every length, and at every position of up to shortInput items.
	smallRun   = 4
	shortInput = 64
	// cutPositions is about how many positions cut tries for one length of run in a longer input.
	cutPositions = 32
)

// cut deletes ever smaller runs of items, and leaves at least minLength items.
func cut[T any](s shrinker, items []T, minLength int, fails func([]T) bool) []T {
	if s.plain {
		return items
	}
	try := func(r run) bool {
		shorter := without(items, r)
		return len(shorter) >= minLength && fails(shorter)
	}
	next := func(r run) (run, bool) {
		r = r.next(len(items))
		return r, r.size > 0
	}
	for r := (run{0, (len(items) + 1) / 2}); r.size > 0 && len(items) > 0; r = r.within(len(items)) {
		var found bool
		if r, found = first(s, r, next, try); !found {
			break
		}
		items = without(items, r)
	}
	return items
}

// A run is some items in a row.
type run struct{ at, size int }

func without[T any](items []T, r run) []T {
	return slices.Concat(items[:r.at], items[min(r.at+r.size, len(items)):])
}

// next returns the run to try after this one, among so many items. Its size is 0 if there is none.
func (r run) next(items int) run {
	step := r.size
	if r.size <= smallRun && items <= shortInput {
		step = 1 // Pieces such as %C3 or a pair of quotes go only together, and start anywhere.
	}
	// A long input that needs its length refuses every cut alike, so its small cuts are only sampled.
	r.at += max(step, items/cutPositions)
	return r.within(items)
}

// within returns the run, or the first smaller one if it starts past the end of so many items.
func (r run) within(items int) run {
	if r.at < items {
		return r
	}
	return run{0, nextRunSize(r.size)}
}

func nextRunSize(size int) int {
	if size <= smallRun {
		return size - 1
	}
	return max(smallRun, size/2)
}
