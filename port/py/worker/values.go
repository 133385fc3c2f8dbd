package worker

import (
	"math/big"
	"reflect"
	"slices"
)

// Set is a Python set, in any order.
type Set []any

// Slice is a Python slice object, as an argument. A nil part is None.
type Slice struct{ Start, Stop, Step *big.Int }

// Dict is a Python dict with keys of any type, in its order. Its methods search it item by item, so *py.Dict is the
// better choice where every key is a str.
type Dict []Item

// Item is one entry of a Dict.
type Item struct{ Key, Value any }

// Lookup returns the value for a key, and whether there is one.
func (d Dict) Lookup(key any) (any, bool) {
	if i := d.index(key); i >= 0 {
		return d[i].Value, true
	}
	return nil, false
}

// Get returns the value for a key, or nil.
func (d Dict) Get(key any) any {
	value, _ := d.Lookup(key)
	return value
}

// Put is d[key] = value: a new key goes last, and a known one keeps its place.
func (d *Dict) Put(key, value any) {
	if i := d.index(key); i >= 0 {
		(*d)[i].Value = value
		return
	}
	*d = append(*d, Item{key, value})
}

func (d Dict) index(key any) int {
	return slices.IndexFunc(d, func(item Item) bool { return reflect.DeepEqual(narrowed(item.Key), narrowed(key)) })
}

// narrowed turns a *big.Int into an int if it fits, so that the key 2 finds the 2 of an argument.
func narrowed(key any) any {
	if n, ok := key.(*big.Int); ok && n != nil && n.IsInt64() {
		return int(n.Int64())
	}
	return key
}
