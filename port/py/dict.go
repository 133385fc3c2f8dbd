package py

import (
	"iter"
	"maps"
	"slices"
)

// Dict is a dict with str keys, in the order of their first insertion. The zero value is empty and
// ready to use, and a nil *Dict reads as empty.
type Dict struct {
	keys   []string
	values map[string]any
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
	if d == nil {
		return nil, false
	}
	value, ok := d.values[key]
	return value, ok
}

// Set gives key a value. A key that is already there keeps its place.
func (d *Dict) Set(key string, value any) {
	if d.values == nil {
		d.values = map[string]any{}
	}
	if _, ok := d.values[key]; !ok {
		d.keys = append(d.keys, key)
	}
	d.values[key] = value
}

// Delete removes key, if it is there.
func (d *Dict) Delete(key string) {
	if _, ok := d.Get(key); ok {
		delete(d.values, key)
		i := slices.Index(d.keys, key)
		d.keys = slices.Delete(d.keys, i, i+1)
	}
}

// Len is the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.keys)
}

// Keys gives the keys in order, in a slice that the caller may change.
func (d *Dict) Keys() []string {
	if d == nil {
		return nil
	}
	return slices.Clone(d.keys)
}

// All yields the keys and values in order. As in Python, the loop must not add or delete keys.
func (d *Dict) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range d.Len() {
			if !yield(d.keys[i], d.values[d.keys[i]]) {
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
	return &Dict{keys: slices.Clone(d.keys), values: maps.Clone(d.values)}
}
