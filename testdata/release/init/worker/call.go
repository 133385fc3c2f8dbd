package main

import (
	"math/big"
	"reflect"
)

// Call holds a call's arguments. Each is nil, a bool, an int, a *big.Int if it is too large for that, a float64,
// a string, a []byte, a []any, a Dict or a Set. A lone surrogate stands in a string as its own three bytes.
type Call struct {
	Args   []any
	Kwargs Dict
}

// Dict is a Python dict, which unlike a Go map keeps its order.
type Dict []Item

// Item is one entry of a Dict.
type Item struct{ Key, Value any }

// Set is a Python set, in any order.
type Set []any

// Lookup returns the value for a key, and whether there is one.
func (d Dict) Lookup(key any) (any, bool) {
	if i := d.index(key); i >= 0 {
		return d[i].Value, true
	}
	return nil, false
}

// Get returns the value for a key, or nil.
func (d Dict) Get(key any) any {
	v, _ := d.Lookup(key)
	return v
}

// Put is d[key] = value: a new key goes last, and a known one keeps its place.
func (d *Dict) Put(key, value any) {
	if i := d.index(key); i >= 0 {
		(*d)[i].Value = value
	} else {
		*d = append(*d, Item{key, value})
	}
}

func (d Dict) index(key any) int {
	for i, item := range d {
		if reflect.DeepEqual(item.Key, key) {
			return i
		}
	}
	return -1
}

// Keyword is the position of a parameter that can only be passed by name.
const Keyword = -1

// Arg returns the argument at a position, or else the one passed by that name. T is one of Call's types, any, a slice
// of such, or a pointer to one for a value that may be None. An int will do for a float64 or a *big.Int.
// An argument that is missing or does not fit fails the case; it is never cut down to size.
func Arg[T any](c *Call, position int, name string) T {
	slot := c.slot(position, name)
	if slot == nil {
		refuse("the argument %s was not passed; read it with Opt", name)
	}
	var out T
	if !assign(reflect.ValueOf(&out).Elem(), *slot) {
		refuse("the argument %s does not fit %v; take another type, or change its generator", name, reflect.TypeOf(&out).Elem())
	}
	return out
}

// Opt is Arg for a parameter with a default.
func Opt[T any](c *Call, position int, name string, fallback T) T {
	if c.slot(position, name) == nil {
		return fallback
	}
	return Arg[T](c, position, name)
}

// Changed reports an argument's new value, where the Python function changes it in place.
func (c *Call) Changed(position int, name string, value any) {
	if slot := c.slot(position, name); slot != nil {
		*slot = value
	}
}

func (c *Call) slot(position int, name string) *any {
	if position >= 0 && position < len(c.Args) {
		return &c.Args[position]
	}
	if i := c.Kwargs.index(name); i >= 0 {
		return &c.Kwargs[i].Value
	}
	return nil
}

func assign(to reflect.Value, v any) bool {
	if v == nil {
		return to.Kind() == reflect.Interface || to.Kind() == reflect.Pointer
	}
	if n, ok := v.(*big.Int); ok { // Arithmetic in place must not pass for a changed argument.
		v = new(big.Int).Set(n)
	}
	if n, ok := v.(int); ok {
		switch {
		case to.Type() == reflect.TypeOf((*big.Int)(nil)):
			v = big.NewInt(int64(n))
		case to.Kind() == reflect.Float64:
			v = float64(n)
		case to.CanInt() && !to.OverflowInt(int64(n)):
			to.SetInt(int64(n))
			return true
		}
	}
	items, isList := v.([]any)
	switch {
	case reflect.TypeOf(v).AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(v))
		return true
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), v)
	case to.Kind() != reflect.Slice || !isList || to.Type() == reflect.TypeOf(Dict(nil)):
		return false
	}
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		if !assign(to.Index(i), item) {
			return false
		}
	}
	return true
}
