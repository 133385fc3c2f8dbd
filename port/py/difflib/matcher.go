package difflib

import (
	"cmp"
	"slices"
)

// popularFrom is the length of b from which Python's "autojunk" holds: an item that makes up more than about 1% of b
// may then lengthen a block, but not start one.
const popularFrom = 200

// block says that a[a:a+size] equals b[b:b+size].
type block struct{ a, b, size int }

// region is a part of each sequence.
type region struct{ aFrom, aTo, bFrom, bTo int }

type matcher[T comparable] struct {
	a, b   []T
	places map[T][]int // where each item stands in b, in order
	runs   []run       // by place in b
	row    int         // rises with each item of a that is looked at
}

// run is the length of the common run that ends at a place in b, and at the item of a that was looked at in that row.
type run struct{ row, size int }

// matchingBlocks finds the longest block, and then does the same on each side of it. The blocks are in order.
func matchingBlocks[T comparable](a, b []T) []block {
	m := matcher[T]{a: a, b: b, places: map[T][]int{}, runs: make([]run, len(b))}
	for j, item := range b {
		m.places[item] = append(m.places[item], j)
	}
	for item, places := range m.places {
		if len(b) >= popularFrom && len(places) > len(b)/100+1 {
			delete(m.places, item)
		}
	}
	var blocks []block
	for todo := []region{{0, len(a), 0, len(b)}}; len(todo) > 0; {
		r := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if found := m.longest(r); found.size > 0 {
			blocks = append(blocks, found)
			todo = append(todo,
				region{r.aFrom, found.a, r.bFrom, found.b},
				region{found.a + found.size, r.aTo, found.b + found.size, r.bTo})
		}
	}
	slices.SortFunc(blocks, func(x, y block) int { return cmp.Compare(x.a, y.a) })
	return blocks
}

// longest returns the longest block in a region. Of several, it is the first in a, and then the first in b.
func (m *matcher[T]) longest(r region) block {
	best := block{a: r.aFrom, b: r.bFrom}
	m.row++ // so that no run of an earlier search goes on
	for i := r.aFrom; i < r.aTo; i++ {
		m.row++
		places := m.places[m.a[i]]
		from, _ := slices.BinarySearch(places, r.bFrom)
		to, _ := slices.BinarySearch(places, r.bTo)
		// Going backwards, the run before each place is still that of the last row.
		for _, j := range slices.Backward(places[from:to]) {
			size := 1
			if j > 0 && m.runs[j-1].row == m.row-1 {
				size += m.runs[j-1].size
			}
			m.runs[j] = run{m.row, size}
			if size > best.size || size == best.size && best.a+size == i+1 {
				best = block{i + 1 - size, j + 1 - size, size}
			}
		}
	}
	return m.widened(best, r)
}

// widened adds the popular items on each side of a block.
func (m *matcher[T]) widened(found block, r region) block {
	for found.a > r.aFrom && found.b > r.bFrom && m.a[found.a-1] == m.b[found.b-1] {
		found = block{found.a - 1, found.b - 1, found.size + 1}
	}
	for found.a+found.size < r.aTo && found.b+found.size < r.bTo && m.a[found.a+found.size] == m.b[found.b+found.size] {
		found.size++
	}
	return found
}
