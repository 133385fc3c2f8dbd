package search

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"

	"taidiff/cases/wire"
)

// An edit at random makes no text or list longer than this, unless it already was.
const (
	maxEditedBytes = 2000
	maxEditedItems = 64
)

// An editor's credit grows by these amounts, up to the last.
const creditForInput, creditForAllowed, maxCredit = 1, 4, 100

// editor makes the random choices of edits.
type editor struct {
	*rand.Rand
	space  Space
	corpus *corpus
	// credit is the number of edits that may still be refused. A strict spec refuses nearly all, and takes its time.
	credit int
}

// allows asks the space about an edit, unless too many have been refused.
func (e *editor) allows(from, to wire.Object) bool {
	if e.credit <= 0 {
		return false
	}
	if !e.space.AllowsEdit(from, to) {
		e.credit--
		return false
	}
	e.credit = min(e.credit+creditForAllowed, maxCredit)
	return true
}

func newEditor(p Problem, c *corpus, index int) *editor {
	hash := fnv.New64a()
	hash.Write([]byte(p.Target.Name + "/" + strconv.Itoa(index)))
	return &editor{Rand: rand.New(rand.NewPCG(p.Seed, hash.Sum64())), space: p.Space, corpus: c, credit: tries}
}

func pick[T any](e *editor, items []T) T { return items[e.IntN(len(items))] }

func (e *editor) of(items ...string) string { return pick(e, items) }

func (e *editor) oneIn(n int) bool { return e.IntN(n) == 0 }

// vary returns an entry's input with a few edits, each of which the space allows.
func (e *editor) vary(from *entry, way strategy) (wire.Object, bool) {
	input, nodes := from.input, e.corpus.nodesOf(from)
	wanted := 1
	if way == havoc {
		wanted = pick(e, []int{1, 1, 1, 1, 2, 2, 3})
	}
	made := 0
	for try := 0; made < wanted && try < tries+wanted && e.credit > 0; try++ {
		edited, ok := e.edit(from, nodes, way)
		if !ok || !e.allows(input, edited) {
			continue
		}
		input = edited
		made++
		if made < wanted {
			nodes = nodesOf(input, e.corpus.readsJSON)
		}
	}
	return input, made > 0
}

func (e *editor) edit(from *entry, nodes []node, way strategy) (wire.Object, bool) {
	if way == havoc && len(from.hints) > 0 && e.oneIn(4) {
		return e.follow(nodes, pick(e, from.hints))
	}
	n := e.node(nodes)
	var v wire.Value
	if way == hazard {
		v = e.hazard(n.value)
	} else {
		v = e.changed(n)
	}
	if wire.Equal(v, n.value) {
		return nil, false
	}
	return n.with(v), true
}

// node chooses a part of an input. Text has the most to offer, and the lists of arguments have the least.
func (e *editor) node(nodes []node) node {
	weight := func(n node) int {
		switch v := n.value.(type) {
		case string:
			if n.isKey {
				return 2
			}
			return 12 + min(len(v), 24)
		case wire.Array, wire.Object:
			if n.place == "args" || n.place == "kwargs" {
				return 1
			}
			return 12
		}
		return 6
	}
	total := 0
	for _, n := range nodes {
		total += weight(n)
	}
	left := e.IntN(total)
	for _, n := range nodes {
		left -= weight(n)
		if left < 0 {
			return n
		}
	}
	return nodes[0]
}

// donor returns the value at a place in another input: a kept one, or at times a fresh draw.
// Draws bring in what the specs know and the search does not, such as an object's optional keys.
func (e *editor) donor(place string) (wire.Value, bool) {
	var nodes []node
	if e.oneIn(4) {
		nodes = nodesOf(e.space.Draw(e.Uint64(), e.IntN(1<<20)), e.corpus.readsJSON)
	} else {
		nodes = e.corpus.nodesOf(e.corpus.choose(e))
	}
	var found []wire.Value
	for _, n := range nodes {
		if n.place == place {
			found = append(found, n.value)
		}
	}
	if len(found) == 0 {
		return nil, false
	}
	return pick(e, found), true
}

// changed returns a node's value after one random edit.
func (e *editor) changed(n node) wire.Value {
	text, isText := n.value.(string)
	switch {
	case isText && !e.oneIn(16):
		if edited := e.text(text, n.place); len(edited) <= max(len(text), maxEditedBytes) {
			return edited
		}
		return text
	case e.oneIn(4) || n.value == nil:
		if v, ok := e.donor(n.place); ok && !e.oneIn(4) {
			return v
		}
		return pick(e, wire.Array{nil, true, false, wire.Int("1"), 2.5, e.word(),
			wire.Array{}, wire.Object{}, wire.Array{n.value}})
	}
	switch v := n.value.(type) {
	case bool:
		return !v
	case wire.Int:
		return wire.Int(e.number(string(v)))
	case float64:
		return pick(e, []float64{-v, v / 2, v / 10, v + 1, v - 1, v + 0.5,
			float64(e.IntN(1000)) / 8, float64(e.IntN(1000)) / 100})
	case wire.Array:
		return e.array(v, n.place)
	case wire.Object:
		return e.object(v, n.place)
	}
	return n.value
}

// number returns a decimal integer near another, or one that often is a limit.
func (e *editor) number(digits string) string {
	n, err := strconv.ParseInt(digits, 10, 48)
	switch way := e.IntN(8); {
	case way < 2 && err == nil:
		n += pick(e, []int64{-1, 1, -1, 1, -2, 2, 10, -10})
	case way == 2 && err == nil:
		n = pick(e, []int64{n * 10, n / 10, n * 2, n / 2, -n})
	case way < 5:
		n = e.Int64N(pick(e, []int64{3, 10, 13, 32, 100, 1000, 3000, 100_000}))
	default:
		n = pick(e, roundNumbers) + pick(e, []int64{-1, 0, 0, 1})
	}
	return strconv.FormatInt(n, 10)
}

var roundNumbers = []int64{1, 1, 10, 12, 24, 30, 60, 100, 128, 256, 365, 1000, 1024, 3600, 10_000, 65536, 86400, 1_000_000}

func (e *editor) array(items wire.Array, place string) wire.Value {
	at := e.IntN(len(items) + 1)
	way := e.IntN(8)
	if len(items) == 0 || way < 3 && len(items) < maxEditedItems {
		other, _ := e.donor(place)
		more, _ := other.(wire.Array)
		switch {
		case len(more) == 0:
			return items
		case place == "args":
			return slices.Concat(items, more[min(len(items), len(more)):])
		case way == 0:
			return slices.Concat(items, more)
		}
		return slices.Insert(slices.Clone(items), at, pick(e, more))
	}
	i, j := e.IntN(len(items)), e.IntN(len(items))
	out := slices.Clone(items)
	switch way {
	case 3:
		return slices.Insert(out, at, items[i])
	case 4:
		out[i], out[j] = out[j], out[i]
		return out
	case 5:
		return out[min(i, j) : max(i, j)+1]
	}
	return slices.Delete(out, i, i+1)
}

func (e *editor) object(members wire.Object, place string) wire.Value {
	if len(members) > 0 && e.oneIn(3) {
		return members.Without(pick(e, members).Key)
	}
	other, _ := e.donor(place)
	more, _ := other.(wire.Object)
	if len(more) == 0 {
		return members
	}
	if e.oneIn(3) {
		for _, m := range more {
			if _, present := members.Lookup(m.Key); !present {
				members = members.With(m.Key, m.Value)
			}
		}
		return members
	}
	m := pick(e, more)
	return e.placeLast(members, members.With(m.Key, m.Value))
}

// placeLast moves a key that has just been added to any place, half of the time. A spec may fix the order of keys.
func (e *editor) placeLast(before, after wire.Value) wire.Value {
	old, _ := before.(wire.Object)
	members, _ := after.(wire.Object)
	if len(members) != len(old)+1 || e.oneIn(2) {
		return after
	}
	return slices.Insert(slices.Clone(members[:len(old)]), e.IntN(len(members)), members[len(old)])
}
