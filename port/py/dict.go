package py

import (
	"iter"
	"maps"
	"slices"
)

// Dict is a dict with str keys, in the order of their first insertion. The zero value is empty and
// ready to use, and a nil *Dict reads as empty.
type Dict struct {
	entries []entry
	index   map[string]int // only past maxScanned entries: most dicts are small, and a map costs more than a scan
}

type entry struct {
	key   string
	value any
}

const maxScanned = 12

// find gives the position of key, or -1.
func (d *Dict) find(key string) int {
	if d == nil {
		return -1
	}
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.key == key })
	}
	if i, ok := d.index[key]; ok {
		return i
	}
	return -1
}

func (d *Dict) reindex() {
	if d.index = nil; len(d.entries) > maxScanned {
		d.index = make(map[string]int, len(d.entries))
		for i, e := range d.entries {
			d.index[e.key] = i
		}
	}
}

// NewDict makes a dict of key, value, key, value... It panics if a key is no string or has no value.
func NewDict(pairs ...any) *Dict {
	d := &Dict{}
	for pair := range slices.Chunk(pairs, 2) {
		d.Set(pair[0].(string), pair[1])
	}
	return d
}

// Get gives the value of key, and whether there is one.
func (d *Dict) Get(key string) (any, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Set gives key a value. A key that is already there keeps its place.
func (d *Dict) Set(key string, value any) {
	if i := d.find(key); i >= 0 {
		d.entries[i].value = value
		return
	}
	if d.entries == nil {
		d.entries = make([]entry, 0, 4)
	}
	if d.entries = append(d.entries, entry{key, value}); d.index != nil {
		d.index[key] = len(d.entries) - 1
	} else {
		d.reindex()
	}
}

// Delete removes key, if it is there.
func (d *Dict) Delete(key string) {
	if i := d.find(key); i >= 0 {
		d.entries = slices.Delete(d.entries, i, i+1)
		d.reindex()
	}
}

// Len is the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries)
}

// Keys gives the keys in order, in a slice that the caller may change.
func (d *Dict) Keys() []string {
	keys := slices.Grow([]string(nil), d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

// All yields the keys and values in order. As in Python, the loop must not add or delete keys.
func (d *Dict) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range d.Len() {
			if !yield(d.entries[i].key, d.entries[i].value) {
				return
			}
		}
	}
}

// Clone is dict.copy: the values are shared.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return &Dict{}
	}
	return &Dict{slices.Clone(d.entries), maps.Clone(d.index)}
}
