package search

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"unicode/utf8"

	"taidiff/cases/wire"
)

const (
	// An input takes a trait over from its owner if it has at most this part of the owner's size.
	smallerBy = 0.8
	// maxTokens and maxTokenBytes bound the pieces of text that edits draw on.
	maxTokens     = 2000
	maxTokenBytes = 80
)

// trait is what makes an input worth keeping: a feature, about how often it came, and whether the call returned
// something. The last matters because a wrong step in the port mostly shows only if its result is returned.
type trait struct {
	feature  Feature
	count    uint8
	returned bool
}

// record is what is known of one trait.
type record struct {
	owner *entry // the smallest input that has it, roughly
	calls int    // how many inputs have had it
	worth float64
}

// entry is a kept input.
type entry struct {
	input    wire.Object
	size     int
	returned bool
	hints    []Hint
	owned    int // It leaves the corpus when it owns no trait.
	weight   float64
	nodes    []node // nil until they are needed
}

// corpus holds the smallest input for each trait.
type corpus struct {
	entries   []*entry
	totals    []float64 // the running sum of their weights
	byTrait   map[trait]*record
	records   []*record // in the order in which they came, since sums of floats depend on their order
	tokens    []string
	isToken   map[string]bool
	readsJSON bool
}

func newCorpus(tokens []string) *corpus {
	c := &corpus{byTrait: map[trait]*record{}, isToken: map[string]bool{}}
	for _, token := range tokens {
		c.addToken(token)
	}
	return c
}

func (c *corpus) addToken(token string) {
	if token != "" && len(token) <= maxTokenBytes && len(c.tokens) < maxTokens && !c.isToken[token] && utf8.ValidString(token) {
		c.isToken[token] = true
		c.tokens = append(c.tokens, token)
	}
}

// countClass tells 1, 2, 3, 4 to 7, 8 to 15 and so on apart.
func countClass(count uint32) uint8 {
	if count < 4 {
		return uint8(count)
	}
	return uint8(min(bits.Len32(count)+1, 8))
}

// offer keeps an input if it has a new trait, or is much smaller than a trait's owner. It reports the first.
func (c *corpus) offer(input wire.Object, size int, trace Trace) (kept *entry, isNovel bool) {
	e := &entry{input: input, size: size, returned: trace.Outcome == Returned}
	claim := func(t trait, worth float64) {
		r := c.byTrait[t]
		if r == nil {
			r = &record{worth: worth}
			c.byTrait[t] = r
			c.records = append(c.records, r)
			isNovel = true
		}
		r.calls++
		if r.owner != nil && float64(size) > smallerBy*float64(r.owner.size) {
			return
		}
		if r.owner != nil {
			r.owner.owned--
		}
		r.owner = e
		e.owned++
	}
	for _, hit := range trace.Hits {
		worth := 1.0
		if hit.Feature.inLibrary() {
			worth = 0.3
		}
		claim(trait{feature: hit.Feature}, worth)
		if e.returned {
			claim(trait{feature: hit.Feature, returned: true}, worth)
		}
		if hit.Count > 1 && hit.Feature.IsStatement() && !hit.Feature.inLibrary() {
			claim(trait{hit.Feature, countClass(hit.Count), e.returned}, 0.2)
		}
	}
	if e.owned == 0 {
		return nil, false
	}
	c.entries = append(c.entries, e)
	return e, isNovel
}

// has reports whether some input had a feature. If returned is set, only calls that returned something count.
func (c *corpus) has(f Feature, returned bool) bool {
	return c.byTrait[trait{feature: f, returned: returned}] != nil
}

func (c *corpus) learn(e *entry, advice Advice) {
	e.hints = advice.Hints
	c.readsJSON = c.readsJSON || advice.ReadsJSON
	for _, hint := range advice.Hints {
		c.addToken(hint.Token)
	}
}

// weigh drops the entries that own nothing, and favours those whose traits few inputs have had.
func (c *corpus) weigh() {
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool { return e.owned == 0 })
	for _, e := range c.entries {
		e.weight = 0
	}
	for _, r := range c.records {
		r.owner.weight += r.worth / float64(r.calls+2)
	}
	c.totals = c.totals[:0]
	total := 0.0
	for _, e := range c.entries {
		weight := math.Sqrt(e.weight) / math.Sqrt(1+float64(e.size)/200)
		if !e.returned {
			weight /= 2
		}
		total += weight
		c.totals = append(c.totals, total)
	}
}

// choose returns an entry by the weights of the last weigh.
func (c *corpus) choose(e *editor) *entry {
	return c.entries[sort.SearchFloat64s(c.totals, e.Float64()*c.totals[len(c.totals)-1])]
}

// nodesOf returns the parts of an entry's input.
func (c *corpus) nodesOf(e *entry) []node {
	if e.nodes == nil {
		e.nodes = nodesOf(e.input, c.readsJSON)
	}
	return e.nodes
}

// freeze does the work that choose and nodesOf would, so that several goroutines may call them.
func (c *corpus) freeze() {
	c.weigh()
	for _, e := range c.entries {
		c.nodesOf(e)
	}
	c.byTrait, c.records = nil, nil
}

func (c *corpus) inputs() []wire.Object {
	var inputs []wire.Object
	for _, e := range c.entries {
		if e.owned > 0 {
			inputs = append(inputs, e.input)
		}
	}
	return inputs
}
